// A list of lines of which only those on screen exist, so that its length costs nothing.

import { fill, make } from "./dom.js";

const LINE_HEIGHT = 20;
const SPARE_LINES = 12;

/**
 * @typedef {object} Owner
 * @property {(line: number) => import("./dom.js").Child[]} draw
 * @property {(line: number | undefined) => void} point The pointer or the keyboard is on a line, or has left.
 * @property {(line: number) => void} choose A line was clicked, or Enter pressed on it.
 * @property {(line: number | undefined, cut: boolean) => void} select
 */

export class Lines {
  /** The numbers of the lines that are listed. @type {number[]} */
  #listed = [];
  #selected = -1;
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  #sheet = make("div", { role: "none" });
  #box;
  #owner;

  /**
   * @param {HTMLElement} box
   * @param {Owner} owner
   */
  constructor(box, owner) {
    this.#box = box;
    this.#owner = owner;
    box.append(this.#sheet);
    box.onscroll = () => this.#draw();
    box.onkeydown = (event) => this.#key(event);
    box.onpointerleave = () => owner.point(undefined);
    new ResizeObserver(() => this.#draw()).observe(box);
  }

  /**
   * @param {number[]} listed
   * @param {number} columns How many characters can be scrolled to; 0 cuts lines at the edge.
   */
  show(listed, columns) {
    this.#sheet.style.minWidth = `${columns}ch`;
    this.#listed = listed;
    this.#sheet.style.height = `${listed.length * LINE_HEIGHT}px`;
    this.#rows.clear();
    fill(this.#sheet);
    this.select(-1);
  }

  /** @param {number} at A place in the list, or -1. */
  select(at) {
    this.#selected = at;
    this.#scrollToSelected();
    const row = this.#rows.get(at);
    this.#owner.select(this.#listed[at], Boolean(row && row.scrollWidth > row.clientWidth));
    // The owner may have taken room from the list.
    this.#scrollToSelected();
  }

  #scrollToSelected() {
    const [box, top] = [this.#box, this.#selected * LINE_HEIGHT];
    if (top >= 0) box.scrollTop = Math.min(Math.max(box.scrollTop, top + 1.5 * LINE_HEIGHT - box.clientHeight), top);
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.#box;
    const first = Math.max(0, Math.floor(scrollTop / LINE_HEIGHT) - SPARE_LINES);
    const end = Math.min(this.#listed.length, Math.ceil((scrollTop + clientHeight) / LINE_HEIGHT) + SPARE_LINES);
    for (const [at, row] of this.#rows) {
      if ((at < first || at >= end) && this.#rows.delete(at)) row.remove();
    }
    for (let at = end - 1; at >= first; at--) {
      if (!this.#rows.has(at)) this.#sheet.insertBefore(this.#row(at), this.#rows.get(at + 1) ?? null);
    }
    for (const [at, row] of this.#rows) row.ariaSelected = String(at === this.#selected);
    if (this.#rows.has(this.#selected)) this.#box.setAttribute("aria-activedescendant", `line-${this.#selected}`);
    else this.#box.removeAttribute("aria-activedescendant");
  }

  /** @param {number} at */
  #row(at) {
    const line = this.#listed[at];
    const place = { ariaPosInSet: String(at + 1), ariaSetSize: String(this.#listed.length) };
    const row = make("div", { id: `line-${at}`, role: "option", ...place }, ...this.#owner.draw(line));
    row.style.top = `${at * LINE_HEIGHT}px`;
    row.onpointerenter = () => this.#owner.point(line);
    row.onclick = () => {
      this.select(at);
      this.#owner.choose(line);
    };
    this.#rows.set(at, row);
    return row;
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const [at, screen] = [this.#selected, Math.floor(this.#box.clientHeight / LINE_HEIGHT)];
    if (event.key === "Enter" && at >= 0) return this.#owner.choose(this.#listed[at]);
    const moves = { ArrowUp: at - 1, ArrowDown: at + 1, PageUp: at - screen, PageDown: at + screen, Home: 0, End: Infinity };
    const to = moves[/** @type {keyof moves} */ (event.key)];
    if (to === undefined) return;
    event.preventDefault();
    this.select(Math.min(Math.max(to, 0), this.#listed.length - 1));
    this.#owner.point(this.#listed[this.#selected]);
  }
}
