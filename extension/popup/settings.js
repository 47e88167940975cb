// The Settings view, and the Run view's notice of a missing model.

import { api } from "../browser.js";
import { attempt, byId, coalesced, command, counted, fill, iconButton, make, note, sentence } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { activity, ask, onActivity, request } from "./host.js";
import { site, tab } from "./tab.js";
import { showRun } from "./trace.js";
import { onViewChange, showView, shownView } from "./views.js";

/** @import { ModelPreset, Preference, Preferences, SiteRule } from "../protocol" */

const POLL_MS = 400;
const RIGHTS = { act: "Read and act", read: "Read only", never: "Blocked" };

const [modelFile, siteName, confirmCli] = ["model-file", "site-name", "confirm-cli"].map((id) => byId(id, HTMLInputElement));

/** @type {ReturnType<typeof setTimeout> | undefined} */
let poll;
let shown = "";

const load = coalesced(async () => {
  clearTimeout(poll);
  try {
    const preferences = await ask({ for: "preferences", change: null });
    if (activity.busy && preferences.download) poll = setTimeout(load, POLL_MS);
    show(preferences);
  } catch (error) {
    shown = "";
    if (activity.connected) fill(byId("models"), make("li", "", sentence(/** @type {Error} */ (error).message)));
  }
});

/**
 * @param {Preference} change
 * @param {string} slot Where to say why it was refused.
 */
async function change(change, slot) {
  const changed = await attempt(byId(slot), () => ask({ for: "preferences", change }));
  shown = "";
  await load();
  return Boolean(changed);
}

/** @param {Preferences} preferences */
function show(preferences) {
  const { model, presets, download, sites } = preferences;
  // A download only moves its bar, which leaves the user's pointer and focus alone.
  const rest = JSON.stringify({ ...preferences, download: download && [download.preset, download.failure] });
  if (rest !== shown) {
    shown = rest;
    const own = presets.every(({ name }) => name !== model);
    const rows = presets.map((preset) => presetRow(preset, preferences));
    fill(byId("models"), ...rows, own && ownRow(preferences), !preferences.has_encoder && encoderRow(preferences));
    const none = make("li", "muted", "None yet. Lopper asks when it needs one.");
    fill(byId("sites"), ...(sites.length ? sites.map(siteRow) : [none]));
    fill(byId("no-model"), missingModel(preferences));
    confirmCli.checked = preferences.confirm_cli;
  }
  if (!download?.total) return;
  for (const bar of document.querySelectorAll("progress")) {
    bar.value = download.done / download.total;
    bar.nextElementSibling?.replaceChildren(`${size(download.done)} of ${size(download.total)}`);
  }
}

/** @param {number} bytes */
const size = (bytes) => (bytes < 1e9 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);

/** @type {(preset: string | null, label: string, className?: string) => HTMLElement} */
const downloadButton = (preset, label, className = "") =>
  make("button", { className, onclick: () => attempt(byId("model-problem"), () => ask({ for: "download", preset })).then(load) }, label);

/**
 * The bar of this preset's download, or why it failed.
 * @param {Preferences} preferences
 * @param {string | null} preset
 */
function progress({ download }, preset) {
  if (!download || download.preset !== preset) return null;
  if (download.failure) return make("div", "bad", make("div", "reason", sentence(download.failure)));
  return make("div", "row", make("progress", { className: "grow", ariaLabel: "Download" }), make("span", "muted small number", "Starting…"));
}

/** @param {Preferences} preferences */
const isIdle = ({ download }) => !download || Boolean(download.failure);

/** @type {(title: string, facts: string, radio?: Partial<HTMLInputElement>) => HTMLElement} */
const choice = (title, facts, radio) =>
  make(
    radio ? "label" : "div",
    "row grow",
    radio && make("input", { type: "radio", name: "model", ...radio }),
    make("span", "grow", make("b", "", title), make("div", "muted small", facts)),
  );

/**
 * @param {ModelPreset} preset
 * @param {Preferences} preferences
 */
function presetRow({ name, title, bytes, licence, downloaded }, preferences) {
  const onchange = () => {
    // The path of the user's own file stays at hand.
    if (/[\\/]/.test(preferences.model)) modelFile.value ||= preferences.model;
    return change({ model: name }, "model-problem");
  };
  const radio = { id: `model-${name}`, checked: name === preferences.model, onchange };
  const state = downloaded ? make("span", "muted small", "Downloaded") : isIdle(preferences) && downloadButton(name, "Download");
  return make("li", "", make("div", "row", choice(title, `${size(bytes)} · ${licence}`, radio), state), progress(preferences, name));
}

/** @param {Preferences} preferences */
const ownRow = ({ model, model_problem }) =>
  make("li", "", choice(model.replace(/^.*[\\/]/, ""), model_problem ?? model, { checked: true }));

/** @param {Preferences} preferences */
function encoderRow(preferences) {
  const what = choice("Sentence encoder", "Without it, elements are ranked by their words alone");
  return make("li", "", make("div", "row", what, isIdle(preferences) && downloadButton(null, "Download")), progress(preferences, null));
}

/** @param {Preferences} preferences */
function missingModel(preferences) {
  const { model, model_problem, presets } = preferences;
  if (!model_problem) return null;
  const preset = presets.find(({ name }) => name === model);
  const other = make("button", { onclick: () => showView("settings") }, "Choose another");
  if (!preset) return note("warn", "The model cannot be used", sentence(model_problem), make("div", "row", other));
  const facts = make("p", "", `${preset.title} runs on this machine. Licence: ${preset.licence}.`);
  if (!isIdle(preferences)) return note("", "Downloading the model", facts, progress(preferences, model));
  const buttons = make("div", "row", downloadButton(model, `Download ${size(preset.bytes)}`, "primary"), other);
  return note("warn", "Lopper needs a model", facts, progress(preferences, model), buttons, command(`lopper model get ${model}`));
}

/** @param {SiteRule} rule */
function siteRow(rule) {
  const { name, allow, subdomains } = rule;
  const save = () => change({ site: { name, allow: right.value, subdomains: below.checked } }, "site-problem");
  const options = Object.entries(RIGHTS).map(([value, label]) => make("option", { value, selected: value === allow }, label));
  const right = make("select", { id: `right-${name}`, className: "quiet", ariaLabel: `Rights on ${name}`, onchange: save }, ...options);
  const below = make("input", { id: `below-${name}`, type: "checkbox", checked: subdomains, onchange: save });
  const forget = () => change({ forget_site: name }, "site-problem").then(() => siteName.focus());
  return make(
    "li",
    "row",
    make("span", "grow", name),
    make("label", "row muted small", below, "Subdomains"),
    right,
    iconButton("cross", `Forget ${name}`, forget),
  );
}

/**
 * @param {HTMLInputElement} field
 * @param {(typed: string) => Preference} preference
 * @param {string} slot
 */
function submits(field, preference, slot) {
  keepDraft(field);
  field.form?.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (!(await change(preference(field.value), slot))) return;
    field.value = "";
    field.dispatchEvent(new Event("input"));
  });
}

async function useTab() {
  const said = await request("tabs", { name: "", tab: tab?.id ?? -1 }).then(
    () => `Commands now act on this tab${site() && `, on ${site()}`}.`,
    (/** @type {Error} */ error) => error.message,
  );
  fill(byId("tab-used"), said);
}

async function clearRuns() {
  const button = byId("clear-runs");
  if (!button.classList.toggle("danger")) {
    const said = await ask({ for: "clear_runs" }).then(
      (count) => `${counted(Number(count), "run")} deleted.`,
      (/** @type {Error} */ error) => error.message,
    );
    fill(byId("runs-cleared"), said);
    void showRun(null);
  }
  fill(button, button.classList.contains("danger") ? "Yes, delete all" : "Delete all");
}

async function showAbout() {
  const keys = (await api.commands.getAll()).filter(({ shortcut }) => shortcut);
  const said = keys.flatMap(({ name, shortcut }) => [" · ", make("kbd", "", shortcut), name === "stop" ? " stops it" : " opens it"]);
  fill(byId("about"), `Lopper ${api.runtime.getManifest().version.replace(/\.\d+$/, "")}`, ...said);
}

submits(modelFile, (model) => ({ model }), "model-problem");
submits(siteName, (name) => ({ site: { name, allow: "act", subdomains: false } }), "site-problem");
confirmCli.onchange = () => change({ confirm_cli: confirmCli.checked }, "site-problem");
byId("use-tab").onclick = useTab;
byId("clear-runs").onclick = clearRuns;
onViewChange(() => ["settings", "run"].includes(shownView) && load());
onActivity(load);
void load();
void showAbout();
