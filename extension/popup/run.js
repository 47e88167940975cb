// The Run view: the goal, the steps as they come, and the answer.

import { attempt, byId, counted, duration, fill, icon, make, note, sentence } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { activity, ask, onActivity } from "./host.js";
import { onTabChange, site, tab } from "./tab.js";
import { described, loadRun, loaded, onTrace, run, showRun, showStep } from "./trace.js";
import { showView } from "./views.js";

/** @import { Pace, RunReport, Status, Step, Trace, Verdict } from "../protocol" */

const MOST_CHANGED_LINES = 3;

/** @type {Record<Verdict, [tone: string, icon: string, words: string]>} */
const VERDICTS = { ok: ["good", "check", "ok"], no_effect: ["warn", "dash", "no effect"], failed: ["bad", "cross", "failed"] };
/** @type {Record<Status, ["good" | "warn" | "bad", string]>} */
const STATUSES = {
  done: ["good", "Done"],
  gave_up: ["warn", "Gave up"],
  needs_user: ["warn", "Needs you"],
  failed: ["bad", "Not finished"],
};
const INTERFACES = { cli: "command line", mcp: "MCP", popup: "popup" };

const goal = byId("goal", HTMLTextAreaElement);
const history = byId("history", HTMLSelectElement);
/** This view has asked for a run, which has not ended. */
let started = false;
let listed = "";
/** The run whose end, when it comes, is brought into view. @type {string | null} */
let watched = null;

const isRunning = () => started || Boolean(run.live);

/** @param {Pace} pace */
async function go(pace) {
  if (!isRunning() && !goal.value.trim()) return goal.focus();
  const begins = !isRunning();
  started ||= begins;
  showControls();
  await attempt(byId("run-problem"), async () => {
    if (!begins) return ask({ for: "pace", pace });
    return ask({ for: "start", goal: goal.value.trim(), stepping: pace === "step" }, { tab: tab?.id });
  });
  if (begins) started = false;
  await (begins ? showRun(null) : loadRun());
  showControls();
}

function showControls() {
  const moving = isRunning() && !run.paused;
  const hadFocus = ["pause", "single", "start"].includes(document.activeElement?.id ?? "");
  byId("pause").hidden = !moving;
  for (const id of ["single", "start"]) {
    Object.assign(byId(id), { hidden: moving, disabled: !isRunning() && !site() });
  }
  if (hadFocus && /** @type {HTMLElement} */ (document.activeElement).hidden) byId(moving ? "pause" : "single").focus();
  fill(byId("start-label"), isRunning() ? "Go on" : "Run");
  const idle = site() ? "" : "Open a web page first";
  fill(byId("run-state"), activity.questions.length ? "Waiting for you" : run.waiting ? "Paused" : isRunning() ? "Working…" : idle);
}

function show() {
  showControls();
  const { trace } = run;
  byId("no-run").hidden = !loaded || Boolean(trace);
  byId("shown-run").hidden = !trace;
  if (!trace) return;
  fill(byId("run-goal"), trace.goal);
  fill(byId("run-facts"), facts(trace).join(" · "));
  showSteps(trace);
  const result = JSON.stringify([trace.id, trace.report, run.live]);
  if (result === listed) return;
  listed = result;
  fill(byId("result"), trace.id !== run.live && outcome(trace.report));
  if (trace.id === watched) byId("result").scrollIntoView({ block: "nearest" });
  watched = run.live;
  void showHistory(trace.id);
}

/** @param {Trace} trace */
function facts({ interface: from, model, started, steps }) {
  const when = new Date(started * 1000);
  const today = when.toDateString() === new Date().toDateString();
  const ms = steps.reduce((sum, step) => sum + milliseconds(step), 0);
  const taken = steps.filter((step) => step.report).length;
  return [
    when.toLocaleString([], { timeStyle: "short", dateStyle: today ? undefined : "medium" }),
    INTERFACES[from],
    model.replace(/^.*[\\/]|\.gguf$/g, ""),
    ...(taken ? [`${counted(taken, "step")} in ${duration(ms)}`] : []),
  ];
}

/** @param {Step} step */
const milliseconds = ({ report, decision }) => report?.ms ?? decision.timings.reduce((sum, [, ms]) => sum + ms, 0);

/**
 * Only new steps are added, so that a screen reader says each once.
 * @param {Trace} trace
 */
function showSteps(trace) {
  const [list, live] = [byId("steps"), trace.id === run.live];
  const rows = trace.steps.flatMap((step, at) => (step.decision.choice.kind === "act" ? [row(step, at, live)] : []));
  if (live && trace.steps.every((step) => step.report)) {
    const dot = run.waiting ? make("span", "dot", icon("pause")) : make("span", "dot spinner");
    rows.push(make("li", "", dot, make("p", "waiting", run.waiting ? "Paused" : "Reading the page and choosing…")));
  }
  const same = rows.findIndex((row, at) => !row.isEqualNode(list.children[at] ?? null));
  const from = same < 0 ? rows.length : same;
  [...list.children].slice(from).forEach((row) => row.remove());
  list.append(...rows.slice(from));
  list.hidden = !rows.length;
  if (live && same > 0) list.lastElementChild?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Step} step
 * @param {number} at
 * @param {boolean} live
 */
function row(step, at, live) {
  const { report, decision } = step;
  const [verb, object] = described(decision.choice);
  const [tone, mark, verdict] = report ? VERDICTS[report.verdict] : ["", "dash", live ? "" : "not taken"];
  const changes = report?.changes?.split("\n") ?? [];
  const more = changes.length - MOST_CHANGED_LINES;
  if (more > 1) changes.splice(MOST_CHANGED_LINES, more, `… and ${more} more lines`);
  const why = () => (showStep(at), showView("prompt"));
  const button = make(
    "button",
    { className: "step", title: "See why it chose this", onclick: why },
    make("span", "grow", make("b", "", verb), ` ${object}`),
    make("span", "verdict", verdict),
    make("span", "muted small number", duration(milliseconds(step))),
    icon("right"),
  );
  return make(
    "li",
    tone,
    !report && live ? make("span", "dot spinner") : make("span", "dot", icon(mark)),
    button,
    report?.reason ? make("p", "reason", report.reason) : null,
    changes[0] ? make("p", "code changes", changes.join("\n")) : null,
  );
}

/** @param {RunReport | null} report */
function outcome(report) {
  if (!report) return note("", "Not finished", make("p", "", "The run was interrupted, or goes on in another browser."));
  const { status, answer, evidence, reason } = report;
  const weighed = run.trace?.steps.at(-1)?.decision.choice.kind === "give_up";
  const why = () => (showStep((run.trace?.steps.length ?? 1) - 1), showView("prompt"));
  return note(
    ...STATUSES[status],
    answer ? make("p", "answer", answer) : null,
    reason ? sentence(reason) : null,
    evidence && evidence !== answer ? make("blockquote", "", evidence) : null,
    weighed && make("div", "row", make("button", { onclick: why }, "See why")),
  );
}

/** @param {string} shown */
async function showHistory(shown) {
  const runs = await ask({ for: "runs" }).catch(() => []);
  const option = (/** @type {(typeof runs)[number]} */ { id, goal, status }) =>
    make("option", { value: id }, `${id === shown ? "● " : ""}${goal.slice(0, 70)}${status ? ` (${STATUSES[status][1]})` : ""}`);
  fill(history, make("option", { value: "" }, "History"), ...runs.map(option));
  history.hidden = runs.length < 2;
}

keepDraft(goal);
if (document.activeElement === document.body || document.activeElement === document.documentElement) goal.focus();
goal.onkeydown = (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (!isRunning() && site()) void go("go");
};
byId("composer").onsubmit = (event) => (event.preventDefault(), go("go"));
byId("single").onclick = () => go("step");
byId("pause").onclick = () => go("pause");
history.onchange = () => history.value && showRun(history.value);
onTrace(show);
onActivity(showControls);
onTabChange(showControls);
show();
