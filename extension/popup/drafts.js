// What was typed outlives the popup. It stays in the browser's memory, since a goal may hold a password.

import { api } from "../browser.js";

/** @type {Record<string, unknown>} */
const drafts = await api.storage.session.get(null);

/** @param {string} key */
export const draft = (key) => (typeof drafts[key] === "string" ? drafts[key] : undefined);

/**
 * @param {string} key
 * @param {string | null} value
 */
export function setDraft(key, value) {
  drafts[key] = value;
  return api.storage.session.set({ [key]: value });
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
export function keepDraft(field) {
  // The user may have begun to type before the drafts arrived.
  if (field.value === field.defaultValue) field.value = draft(field.id) ?? field.value;
  field.addEventListener("input", () => setDraft(field.id, field.value));
}
