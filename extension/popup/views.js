// The row of tabs, and which view shows.

import { byId } from "./dom.js";

const VIEWS = /** @type {const} */ (["run", "page", "prompt", "try", "settings"]);

/** @typedef {(typeof VIEWS)[number]} ViewName */

/** @type {ViewName} */
export let shownView = "run";
/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export const onViewChange = (listener) => listeners.push(listener);

/** @param {ViewName} wanted */
export function showView(wanted) {
  shownView = wanted;
  for (const name of VIEWS) {
    byId(name).hidden = name !== wanted;
    Object.assign(byId(`tab-${name}`), { ariaSelected: String(name === wanted), tabIndex: name === wanted ? 0 : -1 });
  }
  byId(`tab-${wanted}`).focus();
  listeners.forEach((listener) => listener());
}

for (const [at, name] of VIEWS.entries()) {
  const tab = byId(`tab-${name}`);
  tab.onclick = () => showView(name);
  tab.onkeydown = (event) => {
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    showView(VIEWS[(to + VIEWS.length) % VIEWS.length]);
  };
}
