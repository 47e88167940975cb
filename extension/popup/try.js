// The Try view: decides a recorded step again with another goal, budget or template.

import { barsFor } from "./bars.js";
import { attempt, byId, counted, duration, fill, make, note } from "./dom.js";
import { draft, setDraft } from "./drafts.js";
import { ask } from "./host.js";
import { described, onTrace, run, shownStep } from "./trace.js";
import { onViewChange, shownView } from "./views.js";

/** @import { Decision, Strategy, Template } from "../protocol" */

const MOST_CANDIDATES = 4;

const [goal, editor] = ["try-goal", "template"].map((id) => byId(id, HTMLTextAreaElement));
const [budget, strategy] = [byId("try-budget", HTMLInputElement), byId("try-strategy", HTMLSelectElement)];
const [retry, problem] = [byId("retry"), byId("template-problem")];

/** @type {Template | undefined} */
let template;
let shown = "";

function show() {
  const [current, { trace }] = [shownStep(), run];
  if (shownView !== "try" || !current || !trace || JSON.stringify(current.id) === shown) return;
  shown = JSON.stringify(current.id);
  const [id, ...typed] = JSON.parse(draft("trial") ?? "[]");
  const recorded = [trace.goal, trace.options.budget ?? "", trace.options.strategy];
  [goal.value, budget.value, strategy.value] = id === trace.id ? typed : recorded;
  fill(byId("try-problem"));
  compare(current.step.decision, "Change something and re-run. The live page is not touched.");
}

/**
 * @param {Decision} recorded
 * @param {Decision | string} now
 */
function compare(recorded, now) {
  const gist = (/** @type {Decision} */ { choice }) => JSON.stringify(choice.kind === "act" ? choice.action : described(choice));
  const differs = typeof now !== "string" && gist(now) !== gist(recorded);
  const second =
    typeof now === "string"
      ? make("div", "card side", make("h2", "", "New"), make("p", "muted", now))
      : side(differs ? "New: another choice" : "New: the same choice", now, recorded);
  second.classList.toggle("differs", differs);
  fill(byId("comparison"), side("Recorded", recorded, typeof now === "string" ? recorded : now), second);
}

/**
 * @param {string} title
 * @param {Decision} decision
 * @param {Decision} other
 */
function side(title, { choice, candidates, calls }, other) {
  const [[verb, object], best] = [described(choice), candidates.slice(0, MOST_CANDIDATES)];
  const scores = (/** @type {typeof best} */ list) => list.map(({ score }) => score);
  const bars = barsFor(scores(best), 1, scores(other.candidates.slice(0, MOST_CANDIDATES)));
  const sum = (/** @type {"ms" | "prompt_tokens"} */ key) => calls.reduce((sum, call) => sum + call[key], 0);
  const cost = calls.length ? `${counted(sum("prompt_tokens"), "token")} · ${duration(sum("ms"))}` : "The model was not asked";
  return make(
    "div",
    "card side",
    make("h2", "", title),
    make("p", "choice", make("b", "", verb), ` ${object}`),
    make("ol", "", ...best.map(({ label }, at) => make("li", "", make("p", { className: "clip", title: label }, label), bars[at]))),
    make("p", "muted small", cost),
  );
}

async function decideAgain() {
  const [current, { trace }, asked] = [shownStep(), run, shown];
  if (!current || !trace || retry.ariaDisabled === "true") return;
  const options = { ...trace.options, budget: budget.valueAsNumber || null, strategy: /** @type {Strategy} */ (strategy.value) };
  retry.ariaDisabled = "true";
  compare(current.step.decision, "Deciding…");
  const decision = await attempt(byId("try-problem"), () =>
    ask({ for: "retry", step: current.id, goal: goal.value, template: editor.value, options }),
  );
  retry.ariaDisabled = "false";
  if (!decision) pointAtLine(byId("try-problem"));
  if (asked === shown) compare(current.step.decision, decision ?? "Not decided.");
}

/** @param {string | null} save */
async function loadTemplate(save) {
  const loaded = await attempt(problem, () => ask({ for: "template", save }));
  if (!loaded) return pointAtLine(problem);
  if (save !== null) void setDraft("template", null);
  template = loaded;
  editor.value = draft("template") ?? loaded.text;
  showTemplateState();
}

/** @param {Element} complaint */
function pointAtLine(complaint) {
  const line = Number(complaint.textContent?.match(/\bline (\d+)/i)?.[1]);
  if (!line) return;
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
  // A text area scrolls to its caret when it takes the focus, but not to a selection.
  editor.setSelectionRange(start, start);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}

function showTemplateState() {
  const edited = editor.value !== template?.text;
  fill(byId("template-state"), edited ? "edited" : template?.text === template?.default ? "default" : "yours, saved");
  byId("template-save").ariaDisabled = String(!edited);
  byId("template-reset").ariaDisabled = String(!edited && editor.value === template?.default);
}

async function useDefault() {
  if (!template || byId("template-reset").ariaDisabled === "true") return;
  const [saved, typed] = [template.text, editor.value];
  const undo = async () => {
    await loadTemplate(saved);
    editor.value = typed;
    editor.dispatchEvent(new Event("input"));
    editor.focus();
  };
  await loadTemplate(template.default);
  if (template.text !== template.default) return;
  const row = make("div", "row", make("p", "grow", "Lopper uses the default again."), make("button", { onclick: undo }, "Undo"));
  fill(problem, note("good", "", row));
}

const trial = byId("trial", HTMLFormElement);
trial.onsubmit = (/** @type {Event} */ event) => (event.preventDefault(), decideAgain());
trial.oninput = () => setDraft("trial", JSON.stringify([run.trace?.id, goal.value, budget.value, strategy.value]));
for (const field of [goal, editor]) {
  field.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const held = event.ctrlKey || event.metaKey;
    if (event.key !== "Enter" || event.isComposing || event.shiftKey || (field === editor && !held)) return;
    event.preventDefault();
    trial.requestSubmit();
  };
}
editor.oninput = () => (setDraft("template", editor.value), showTemplateState());
byId("template-save").onclick = () => editor.value !== template?.text && loadTemplate(editor.value);
byId("template-reset").onclick = useDefault;
onViewChange(() => shownView === "try" && loadTemplate(null));
onTrace(show);
