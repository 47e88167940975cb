// The Page view: the pruned page under a goal and a budget, its boxes, and the picker.

import { coloured } from "./colours.js";
import { byId, coalesced, copier, counted, fill, grouped, iconButton, make, note, sentence } from "./dom.js";
import { keepDraft } from "./drafts.js";
import { activity, onActivity } from "./host.js";
import { Lines } from "./lines.js";
import { drawBoxes, light } from "./marks.js";
import { moveToPanel } from "./panel.js";
import { askPage, inTab, inToolbar, onTabChange, site, tab } from "./tab.js";
import { onViewChange, shownView } from "./views.js";
import { api } from "../browser.js";

/** @import { Inspection, Mark, Picked, Picking } from "../protocol" */

/** The slider's stops. After the last comes the budget that `lopper snapshot` has by default. */
const BUDGETS = [40, 60, 80, 100, 150, 200, 300, 400, 600, 800, 1000, 1500, 2000, 3000, 5000, 8000];
const PICK_POLL_MS = 120;
/** The lines of the JSON before its first node. */
const JSON_HEAD = 4;
const JSON_COLUMNS = 130;

const [goal, budget, search, all, asJson] = ["rank-goal", "budget", "search", "scope-all", "format-json"].map((id) =>
  byId(id, HTMLInputElement),
);
const [boxes, pick] = [byId("boxes"), byId("pick")];

/** @type {Inspection | undefined} */
let inspection;
/** @type {string[]} */
let texts = [];
/** The sites that the user asked to see. A panel follows the tabs, and must read no others. */
const consented = new Set();
let stale = true;

const isOn = (/** @type {HTMLElement} */ button) => button.ariaPressed === "true";
const sought = () => search.value.trim().toLowerCase();
const draw = (/** @type {number} */ line) => coloured(texts[line], asJson.checked ? "json" : "text", sought());

const lines = new Lines(byId("lines"), {
  draw,
  point: (line) => isOn(pick) || light(line === undefined ? [] : marksOn(line)),
  choose: (line) => light(marksOn(line), true),
  select(line, cut) {
    byId("whole-line").hidden = !cut;
    if (cut && line !== undefined) fill(byId("whole-line"), ...draw(line));
  },
});

const refresh = coalesced(async () => {
  if (shownView !== "page") return;
  const tokens = BUDGETS[budget.valueAsNumber] ?? null;
  const view = { all: all.checked, goal: goal.value.trim() || null, budget: tokens, scroll: false, urls: false, attrs: false };
  budget.ariaValueText = tokens ? `${tokens} tokens` : "automatic";
  fill(byId("budget-shown"), tokens ? grouped(tokens) : "auto");
  byId("scope", HTMLFieldSetElement).disabled = Boolean(view.goal);
  if (!site()) return instead("No web page here", make("p", "", "Lopper reads http and https pages, and keeps out of all others."));
  if (!consented.has(site())) {
    const button = make("button", { className: "primary", id: "consent", onclick: read }, "Read this page");
    return instead(`This tab shows ${site()}`, make("p", "", "Lopper reads a site only when you ask it to."), button);
  }
  const fresh = stale;
  stale = false;
  try {
    inspection = /** @type {Inspection} */ (await askPage({ to: "inspect", view, fresh }));
  } catch (error) {
    stale = true;
    const again = make("button", { onclick: read }, "Try again");
    return instead("The page cannot be read", sentence(/** @type {Error} */ (error).message), again);
  }
  fill(byId("page-problem"));
  byId("inspector").hidden = false;
  showStats(inspection);
  showText();
  if (isOn(boxes)) showBoxes();
});

function read() {
  consented.add(site());
  return reread();
}

function reread() {
  stale = true;
  return refresh();
}

/** @type {(title: string, ...children: Node[]) => void} */
function instead(title, ...children) {
  inspection = undefined;
  byId("inspector").hidden = true;
  fill(byId("page-problem"), make("div", "empty", make("h2", "", title), ...children));
}

/** @param {Inspection} inspection */
function showStats({ snapshot: { stats, nodes }, markup_tokens: before }) {
  const from = (/** @type {string} */ text) => make("span", "", `${text} → `);
  fill(byId("stat-elements"), from(grouped(stats.elements)), grouped(nodes.length));
  fill(byId("stat-tokens"), from(grouped(before)), grouped(stats.tokens));
  fill(byId("stat-saved"), `${(Math.floor(Math.max(0, 1 - stats.tokens / (before || 1)) * 1000) / 10).toFixed(1)}%`);
  byId("stat-elements").title = `${counted(stats.kept, "node")} kept in ${stats.ms} ms (${stats.engine}), ${nodes.length} of them shown`;
  byId("stat-tokens").title = "Estimates of Qwen's tokens";
}

function showText() {
  if (!inspection) return;
  const { url, title, nodes, stats, text } = inspection.snapshot;
  const json = JSON.stringify;
  const listed = () => nodes.map((node, at) => `  ${json(node)}${at + 1 < nodes.length ? "," : ""}`);
  texts = asJson.checked
    ? ["{", ` "url":${json(url)},`, ` "title":${json(title)},`, ' "nodes":[', ...listed(), " ],", ` "stats":${json(stats)}`, "}"]
    : text.split("\n");
  showMatches();
}

function showMatches() {
  const wanted = sought();
  const matches = [...texts.keys()].filter((line) => !wanted || texts[line].toLowerCase().includes(wanted));
  fill(byId("line-count"), wanted ? `${grouped(matches.length)} of ${grouped(texts.length)}` : counted(texts.length, "line"));
  lines.show(matches, asJson.checked ? JSON_COLUMNS : 0);
  byId("lines").hidden = !matches.length;
}

/** @param {number} at Among the shown nodes. */
const lineOf = (at) => (asJson.checked ? at + JSON_HEAD : inspection?.places[at][0]);

/**
 * @param {(at: number) => boolean} wanted
 * @returns {Mark[]}
 */
function marks(wanted) {
  if (!inspection) return [];
  const { places, snapshot } = inspection;
  return [...places.keys()].filter(wanted).map((at) => {
    const [[, , document, element], { box, ref }] = [places[at], snapshot.nodes[at]];
    return { document, element, box, label: String(ref ?? "") };
  });
}

const marksOn = (/** @type {number} */ line) => marks((at) => lineOf(at) === line);

const showBoxes = () => drawBoxes(marks((at) => isOn(boxes) && Boolean(inspection?.snapshot.nodes[at].ref)));

async function pickElement() {
  const [picking, cancel] = [tab, make("button", { onclick: () => pick.click() }, "Cancel")];
  pick.ariaPressed = "true";
  fill(byId("picked"), note("warn", "", make("div", "row", make("p", "grow", "Click any element on the page."), cancel)));
  if (inTab && picking?.id) await api.tabs.update(picking.id, { active: true });
  /** @type {Picking} */
  let state = { is: "waiting" };
  while (state.is === "waiting" && isOn(pick) && tab?.id === picking?.id) {
    state = /** @type {Picking} */ (await askPage({ to: "pick" }, picking).catch(() => ({ is: "cancelled" })));
    if (state.is === "waiting") await new Promise((resolve) => setTimeout(resolve, PICK_POLL_MS));
  }
  pick.ariaPressed = "false";
  fill(byId("picked"));
  if (state.is === "waiting") await askPage({ to: "stop_picking" }, picking).catch(() => {});
  if (state.is !== "picked") return;
  search.value = "";
  await refresh();
  explain(state);
}

/** @param {Picked} picked */
function explain({ element, kept, reason, node, mark }) {
  const at = inspection?.places.findIndex(([, index]) => index === node) ?? -1;
  const cure = goal.value.trim()
    ? "For this goal, other nodes rank higher and use up the budget."
    : all.checked
      ? "The budget is used up before it."
      : "It is off screen, or the budget is used up before it.";
  const left = kept && at < 0;
  const title = make("h2", "", left ? "Kept, but not shown" : kept ? "Kept" : "Dropped");
  const close = iconButton("cross", "Close", () => (fill(byId("picked")), light([]), pick.focus()));
  const head = make("div", "row", title, make("span", "code muted grow clip", element), close);
  fill(byId("picked"), note(left ? "warn" : kept ? "good" : "bad", "", head, make("p", "", reason, left && ` ${cure}`)));
  if (at >= 0) lines.select(lineOf(at) ?? -1);
  if (mark) light([mark]);
}

[goal, budget].forEach(keepDraft);
for (const field of [goal, budget, byId("scope")]) field.addEventListener("input", refresh);
for (const field of [asJson, byId("format-text")]) field.addEventListener("input", showText);
search.oninput = showMatches;
byId("refresh").onclick = read;
byId("copy-page").onclick = copier(() => texts.join("\n"));
boxes.onclick = () => {
  boxes.ariaPressed = String(!isOn(boxes));
  showBoxes();
};
pick.onclick = () => {
  if (inToolbar) void moveToPanel("page", "pick");
  else if (isOn(pick)) pick.ariaPressed = "false";
  else void pickElement();
};

onViewChange(() => {
  if (shownView === "page") return void read();
  light([]);
  for (const button of [boxes, pick].filter(isOn)) button.click();
});
onTabChange(() => {
  fill(byId("picked"));
  void reread();
});
onActivity((before) => before.busy && !activity.busy && reread());
