// The run and the step that Run, Prompt and Try are about.

import { byId, capitalised, coalesced, fill, make } from "./dom.js";
import { activity, ask, onActivity } from "./host.js";
import { onTabChange, tab } from "./tab.js";
import { onViewChange, shownView } from "./views.js";

/** @import { Choice, ShownRun, Step, StepId } from "../protocol" */

const POLL_MS = 250;

/** @type {ShownRun} */
export let run = { trace: null, live: null, paused: false, waiting: false };
/** Whether the host has answered yet. */
export let loaded = false;
/** The run that is wanted; at first, this tab's latest. @type {string | null} */
let wanted = null;
/** The step that the user chose, if they did. @type {number | undefined} */
let chosen;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let poll;
/** @type {(() => void)[]} */
const listeners = [];
const picker = byId("step", HTMLSelectElement);

/** @param {() => void} listener Called when the run or the chosen step changes. */
export const onTrace = (listener) => listeners.push(listener);

/** @returns {{id: StepId, step: Step} | undefined} */
export function shownStep() {
  const step = run.trace?.steps[picker.selectedIndex];
  return run.trace && step ? { id: { run: run.trace.id, step: picker.selectedIndex }, step } : undefined;
}

/** @param {string | null} id */
export function showRun(id) {
  [wanted, chosen] = [id, undefined];
  return loadRun();
}

/** @param {number} step */
export function showStep(step) {
  chosen = step;
  announce();
}

/**
 * A choice in words: what is done, and to what.
 * @param {Choice} choice
 * @returns {[string, string]}
 */
export function described(choice) {
  if (choice.kind === "done") return choice.answer ? ["Answer:", choice.answer] : ["Done", ""];
  if (choice.kind === "give_up") return ["Give up:", choice.reason];
  if (choice.kind === "log_in") return ["Wait", "for you to log in"];
  const { action, target } = choice;
  const [text] = Object.entries(action).filter(([key]) => ["text", "options", "key", "url", "direction"].includes(key));
  const verb = capitalised(`${action.action.replace("_", " ")} `).trim();
  return [verb, target && text ? `${target} ← ${text[1]}` : target || String(text?.[1] ?? "")];
}

export const loadRun = coalesced(async () => {
  clearTimeout(poll);
  const asked = wanted;
  const now = await ask({ for: "run", id: asked, tab: tab?.id ?? null }).catch(() => undefined);
  if (activity.busy) poll = setTimeout(loadRun, POLL_MS);
  if (!now || asked !== wanted) return;
  // A run that begins while the view is open takes it over, whoever began it.
  const begun = loaded && now.live !== run.live && now.live !== now.trace?.id && now.live;
  if (begun) {
    run = { ...run, live: begun };
    return void showRun(begun);
  }
  if (loaded && JSON.stringify(now) === JSON.stringify(run)) return;
  [run, loaded, wanted] = [now, true, now.trace?.id ?? null];
  announce();
});

function announce() {
  const steps = run.trace?.steps ?? [];
  const options = steps.map(({ decision }, at) => make("option", "", `${at + 1}. ${described(decision.choice).join(" ")}`));
  const labels = (/** @type {Iterable<HTMLOptionElement>} */ list) => Array.from(list, ({ text }) => text).join();
  if (labels(options) !== labels(picker.options)) fill(picker, ...options);
  // The last step that weighed candidates is the one that a user wonders about.
  picker.selectedIndex = chosen ?? Math.max(0, steps.findLastIndex(({ decision }) => decision.candidates.length));
  byId("step-before").ariaDisabled = String(picker.selectedIndex <= 0);
  byId("step-after").ariaDisabled = String(picker.selectedIndex >= steps.length - 1);
  byId("stepper").hidden = !steps.length || !["prompt", "try"].includes(shownView);
  listeners.forEach((listener) => listener());
}

picker.onchange = () => showStep(picker.selectedIndex);
byId("step-before").onclick = () => showStep(Math.max(picker.selectedIndex - 1, 0));
byId("step-after").onclick = () => showStep(Math.min(picker.selectedIndex + 1, picker.length - 1));
onViewChange(announce);
onActivity(loadRun);
onTabChange((another) => another && !run.live && showRun(null));
void loadRun();
