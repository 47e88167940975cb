// Colours a line of the page's text or JSON, and marks what was searched for.

import { make } from "./dom.js";

/** More of one line cannot be seen, and a page may have a text of megabytes. */
const MOST_CHARS = 4000;
const ROLES =
  "button|link|clickable|textbox|searchbox|spinbutton|slider|combobox|listbox|option|checkbox|radio|switch|tab|menuitem\\w*|treeitem|date|time|file";

/** Each group's name is the class of what it matches. */
const PATTERNS = {
  text: new RegExp(
    `(?<ref>(?<=^|(?<!\\\\)\\[)\\d+)|(?<role>(?<=(?:^|(?<!\\\\)\\[)\\d+ )(?:${ROLES})\\b)|(?<value>="(?:\\\\.|[^"])*")` +
      `|(?<heading>^# [^[]*|^(?:page|dialog):.*)|(?<aside>^\\(.*|^>|(?<!\\\\)\\|)`,
    "g",
  ),
  json: /(?<ref>(?<="ref":)\d+)|(?<role>(?<="role":)"\w+")|(?<aside>"\w+":|[{}[\],])|"(?:\\.|[^"])*"/g,
};

/**
 * @param {string} whole
 * @param {keyof PATTERNS} format
 * @param {string} sought In lower case.
 * @returns {(Node | string)[]}
 */
export function coloured(whole, format, sought) {
  const line = whole.slice(0, MOST_CHARS);
  const kinds = Array(line.length).fill("");
  for (const match of line.matchAll(PATTERNS[format])) {
    const [kind = ""] = Object.entries(match.groups ?? {}).find(([, text]) => text) ?? [];
    kinds.fill(kind, match.index, match.index + match[0].length);
  }
  const lower = line.toLowerCase();
  for (let at = sought ? lower.indexOf(sought) : -1; at >= 0; at = lower.indexOf(sought, at + sought.length)) {
    kinds.fill("found", at, at + sought.length);
  }
  const parts = [];
  for (let start = 0, end = 1; start < line.length; end++) {
    if (kinds[end] === kinds[start]) continue;
    const [text, kind] = [line.slice(start, end), kinds[start]];
    parts.push(kind === "found" ? make("mark", "", text) : kind ? make("span", `is-${kind}`, text) : text);
    start = end;
  }
  return parts;
}
