// Shows on the toolbar that Lopper is working or has a question.

import { api } from "../browser.js";

/**
 * @param {number} busy
 * @param {import("../protocol").Question[]} questions
 */
export function showActivity(busy, questions) {
  void api.action.setBadgeText({ text: questions.length ? "?" : busy ? "●" : "" });
}
