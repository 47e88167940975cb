// Builds elements. A string only ever becomes a text node, so page text cannot become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`popup.html has no such #${id}`);
  return /** @type {T} */ (element);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Or only the class.
 * @param {Child[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's content. The focus stays on the element with its id.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement?.id;
  element.replaceChildren(...children.filter((child) => child !== false && child !== null && child !== undefined));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {string} name One of the symbols in popup.html. */
export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

/**
 * @param {string} name
 * @param {string} title
 * @param {(event: MouseEvent) => unknown} onclick
 */
export const iconButton = (name, title, onclick, id = "") =>
  make("button", { className: "icon", type: "button", title, onclick, id }, icon(name));

/**
 * @param {"good" | "warn" | "bad" | ""} tone
 * @param {string} title
 * @param {Child[]} children
 */
export const note = (tone, title, ...children) =>
  make("div", `note ${tone}`, title ? make("h2", "", title) : null, ...children);

/** @param {string} text */
export const command = (text) =>
  make("div", "row command", make("code", "grow", text), iconButton("copy", "Copy the command", copier(() => text)));

/**
 * One of the host's messages, in which commands stand between backticks.
 * @param {string} message
 */
export const sentence = (message) =>
  make("p", "", ...capitalised(message).split("`").map((part, at) => (at % 2 ? make("code", "", part) : part)));

/** @param {string} text */
export const capitalised = (text) => text.replace(/^\p{Ll}(?=\p{Ll}*[ ,;])/u, (letter) => letter.toUpperCase());

/**
 * Does the work, and shows in `slot` why it failed.
 * @template T
 * @param {Element} slot
 * @param {() => Promise<T>} work
 * @returns {Promise<T | undefined>}
 */
export async function attempt(slot, work) {
  try {
    const value = await work();
    fill(slot);
    return value;
  } catch (error) {
    fill(slot, note("bad", "", sentence(/** @type {Error} */ (error).message)));
    slot.scrollIntoView({ block: "nearest" });
    return undefined;
  }
}

/**
 * A click handler for a button with the `copy` icon.
 * @param {() => string} text
 */
export const copier = (text) => async (/** @type {MouseEvent} */ event) => {
  const button = /** @type {Element} */ (event.currentTarget);
  await navigator.clipboard.writeText(text());
  fill(button, icon("check"));
  setTimeout(() => fill(button, icon("copy")), 1200);
};

/**
 * Runs `work` once at a time. Calls that come meanwhile make one more run, so typing builds no queue.
 * @param {() => Promise<unknown>} work
 */
export function coalesced(work) {
  /** @type {Promise<void> | undefined} */
  let running;
  let again = false;
  const drain = async () => {
    try {
      for (again = true; again; await work()) again = false;
    } finally {
      running = undefined;
    }
  };
  return () => ((again = true), (running ??= drain()));
}

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
