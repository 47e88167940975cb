// The Prompt view: a step's candidates, its time and what the model read. Also teaches the right answer.

import { barsFor } from "./bars.js";
import { attempt, byId, coalesced, command, copier, counted, duration, fill, grouped, iconButton, make, note } from "./dom.js";
import { ask } from "./host.js";
import { light } from "./marks.js";
import { site, tab } from "./tab.js";
import { onTrace, run, shownStep } from "./trace.js";
import { shownView } from "./views.js";

/** @import { Candidate, Control, ModelCall, Step } from "../protocol" */

/** Each stage has the colour of its bars, where it has any. @type {Record<string, number>} */
const HUES = { rank: 0, act: 1, load: 2, model: 3, look: 4 };
const search = byId("teach-search", HTMLInputElement);

/** The recorded controls that are listed, by their index in the page. @type {Map<number, Control>} */
const controls = new Map();
let shown = "";

function show() {
  const current = shownStep();
  const key = JSON.stringify(current);
  if (shownView !== "prompt" || !current || key === shown) return;
  shown = key;
  const { decision } = current.step;
  fill(byId("candidates"), candidates(decision.candidates));
  fill(byId("timings"), ...timings(current.step));
  const none = make("p", "muted", "The model was not asked, so this step has no prompt.");
  fill(byId("calls"), ...(decision.calls.length ? decision.calls.map(call) : [none]));
  fill(byId("taught"));
  controls.clear();
  search.value = "";
  void find();
}

/** @param {Candidate[]} list */
function candidates(list) {
  if (!list.length) return note("", "No candidates", make("p", "", "Lopper's rules took this step from the goal's own words, with nothing to weigh."));
  const columns = /** @type {const} */ (["ranker", "model", "score"]).map((key, hue) =>
    barsFor(list.map((candidate) => candidate[key]), [0, 3, 1][hue]),
  );
  const row = (/** @type {Candidate} */ { node, label, chosen }, /** @type {number} */ at) =>
    make(
      "tr",
      { className: chosen ? "chosen" : "", ariaCurrent: String(chosen), ...lighting(node) },
      make("td", { className: "clip", title: label }, label),
      ...columns.map((bars) => make("td", "", bars[at])),
      make("td", "", teachButton(node, label)),
    );
  const heads = ["Candidate", "Ranker", "Model", "Together", "Teach"].map((head) => make("th", { scope: "col" }, head));
  return make("table", "card", make("thead", "", make("tr", "", ...heads)), make("tbody", "", ...list.map(row)));
}

/**
 * Lights the element up under the pointer, if the recorded page is still the live one.
 * @param {number} node
 */
function lighting(node) {
  const onpointerenter = () => {
    const [mark, url] = [controls.get(node)?.mark, shownStep()?.step.url ?? ""];
    const here = run.trace?.tab === tab?.id && URL.canParse(url) && new URL(url).hostname === site();
    if (mark && here) light([mark]);
  };
  return { onpointerenter, onpointerleave: () => light([]) };
}

/** @type {(node: number, label: string) => HTMLElement} */
const teachButton = (node, label) =>
  iconButton("flag", `Mark as the right element: ${label}`, (event) => teach(node, label, event));

/**
 * @param {number | null} node
 * @param {string} label
 * @param {Event} event
 */
async function teach(node, label, event) {
  const [current, button, slot] = [shownStep(), /** @type {Element} */ (event.currentTarget), byId("taught")];
  if (!current || !(await attempt(slot, () => ask({ for: "teach", step: current.id, node })))) return;
  for (const other of byId("prompt").querySelectorAll("[aria-pressed]")) other.ariaPressed = null;
  button.ariaPressed = "true";
  fill(slot, note("good", "Saved as a test case", make("p", "", `Right for this step: ${label}`), command("lopper eval")));
  slot.scrollIntoView({ block: "nearest" });
}

const find = coalesced(async () => {
  const [current, typed] = [shownStep(), search.value.trim()];
  if (!current) return;
  const found = await ask({ for: "controls", step: current.id, search: typed }).catch(() => []);
  for (const control of found) controls.set(control.node, control);
  const item = (/** @type {Control} */ { node, label }) =>
    make("li", { className: "row", ...lighting(node) }, make("span", "grow clip", label), teachButton(node, label));
  const none = make("li", "muted", "No control of that name was on the page.");
  fill(byId("teach-found"), ...(!typed ? [] : found.length ? found.map(item) : [none]));
});

/** @param {Step} step */
function timings({ decision }) {
  const parts = decision.timings.filter(([, ms]) => ms);
  const hue = (/** @type {string} */ name) => `hue-${HUES[name] ?? 5}`;
  const slice = (/** @type {[string, number]} */ [name, ms]) => {
    const slice = make("div", hue(name));
    slice.style.flexGrow = String(ms);
    return slice;
  };
  const keys = parts.map(([name, ms]) => make("span", `key ${hue(name)}`, `${name} ${duration(ms)}`));
  const total = duration(parts.reduce((sum, [, ms]) => sum + ms, 0));
  return [
    make("h2", "", "Time ", make("span", "muted small", total)),
    make("div", "timeline", ...parts.map(slice)),
    make("p", "legend", ...keys),
  ];
}

/** @param {ModelCall} call */
function call({ purpose, cached, fresh, branches, output, prompt_tokens: tokens, evaluated_tokens: read, ms }) {
  /** @type {(kind: string, part: string, text: string) => HTMLElement | false} */
  const block = (kind, part, text) => {
    const block = make("pre", `code ${kind}`, text);
    block.dataset.part = part;
    return Boolean(text) && block;
  };
  const head = make(
    "div",
    "row",
    make("h2", "", `Prompt “${purpose}”`),
    make("span", "muted small grow", `${counted(tokens, "token")}, ${grouped(read)} evaluated · ${duration(ms)}`),
    iconButton("copy", "Copy the prompt", copier(() => cached + fresh + branches.join("\n"))),
  );
  return make(
    "div",
    "card call",
    head,
    block("cached", "From the cache", cached),
    block("fresh", "Read now", fresh),
    block("fresh", "Each line goes on from there", branches.join("\n")),
    block("output", "Output", output),
  );
}

search.oninput = find;
byId("teach-none").onclick = (event) => teach(null, "no element", event);
onTrace(show);
