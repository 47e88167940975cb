// Runs in a page's main world, and only for the length of an action.

/**
 * Stands in for what would hang the tab (dialogs), what a popup blocker would deny (new windows)
 * and what hides a late effect (timers), and reports each to the content script.
 * @param {string} channel
 * @param {string | null} accept
 */
export function standIn(channel, accept) {
  const LEASE_MS = 30_000;
  const LONGEST_TIMER_MS = 1000;
  const MOST_TIMERS_IN_A_CHAIN = 3;
  const page = /** @type {any} */ (window);
  const { setTimeout, clearTimeout, open } = page;
  const report = (/** @type {object} */ what) =>
    dispatchEvent(new CustomEvent(channel, { detail: JSON.stringify(what) }));
  /** @type {(kind: string, answer: unknown) => (text?: unknown) => unknown} */
  const dialog = (kind, answer) => (text) => {
    report({ dialog: { kind, text: String(text ?? ""), accepted: kind === "alert" || accept !== null } });
    return answer;
  };
  /** How many timers lie between the action and the code that is running; -1 for other code. */
  let depth = -1;
  const timers = new Set();

  /** @type {Record<string, Function>} */
  const standIns = {
    alert: dialog("alert", undefined),
    confirm: dialog("confirm", accept !== null),
    prompt: dialog("prompt", accept),
    open(/** @type {string} */ url, /** @type {string} */ target, /** @type {string} */ features) {
      const opened = open.call(page, url, target, features);
      const cutLoose = /noopener|noreferrer/.test(features ?? "");
      if (!opened && url && (!cutLoose || !navigator.userActivation.isActive)) {
        report({ open: { url: new URL(url, document.baseURI).href } });
      }
      return opened;
    },
    setTimeout(/** @type {unknown} */ callback, ms = 0, /** @type {unknown[]} */ ...rest) {
      const own = depth + 1;
      if (own < 1 || own > MOST_TIMERS_IN_A_CHAIN || ms > LONGEST_TIMER_MS || typeof callback !== "function") {
        return setTimeout.call(page, callback, ms, ...rest);
      }
      const fire = () => {
        depth = own;
        try {
          callback.apply(page, rest);
        } finally {
          depth = -1;
          if (timers.delete(id)) report({ fired: { id } });
        }
      };
      const id = setTimeout.call(page, fire, ms);
      timers.add(id);
      report({ timer: { id, ms: Number(ms) || 0 } });
      return id;
    },
    clearTimeout(/** @type {number} */ id) {
      if (timers.delete(id)) report({ fired: { id } });
      clearTimeout.call(page, id);
    },
  };

  const originals = Object.fromEntries(Object.keys(standIns).map((name) => [name, page[name]]));
  const listening = new AbortController();
  const restore = () => {
    listening.abort();
    depth = -1;
    for (const name in standIns) if (page[name] === standIns[name]) page[name] = originals[name];
  };
  addEventListener(`${channel}-acting`, () => (depth = 0), listening);
  addEventListener(`${channel}-acted`, () => (depth = -1), listening);
  addEventListener(`${channel}-over`, restore, listening);
  addEventListener("pagehide", restore, listening);
  setTimeout.call(page, restore, LEASE_MS);
  Object.assign(page, standIns);
}
