// Draws on the page, which happens only at the user's pointer or at their request.

import { coalesced } from "./dom.js";
import { askPage, site, tab } from "./tab.js";

/** @import { Drawing, Mark } from "../protocol" */

/** @type {Map<"boxes" | "light", Drawing>} */
const due = new Map();
/** The tab that was last drawn on. @type {typeof tab} */
let drawnOn;
let lit = false;

const send = coalesced(async () => {
  const drawings = [...due.values()];
  due.clear();
  if (drawnOn && drawnOn.id !== tab?.id) {
    for (const drawing of [{ boxes: [] }, { light: [] }]) await draw(drawing, drawnOn);
  }
  drawnOn = tab;
  for (const drawing of site() ? drawings : []) await draw(drawing, tab);
});

/** A page that cannot be drawn on has gone, and its marks with it. @type {(drawing: Drawing, on: typeof tab) => unknown} */
const draw = (drawing, on) => askPage({ to: "draw", drawing }, on).catch(() => {});

/** @param {Mark[]} boxes */
export function drawBoxes(boxes) {
  due.set("boxes", { boxes });
  void send();
}

/** @param {Mark[]} marks */
export function light(marks, reveal = false) {
  if (!lit && !marks.length) return;
  lit = marks.length > 0;
  due.set("light", reveal ? { reveal: marks } : { light: marks });
  void send();
}
