// Shows on the toolbar that Lopper is working, and calls the user when it has a question.

import { api, lastingNotification } from "../browser.js";
import { onLost } from "./host.js";

/** @typedef {import("../protocol").Question} Question */
/** @typedef {{busy: number, questions: Question[], connected: boolean}} Activity */

/** Short commands in a row show as one stretch of work. */
const AFTERGLOW_MS = 400;
const QUESTION = "question-";

/** @type {Activity} */
export let activity = { busy: 0, questions: [], connected: false };
/** @type {(activity: Activity) => void} */
let tellViews = () => {};
/** @type {ReturnType<typeof setTimeout> | undefined} */
let fading;
let badge = "";

/** @param {typeof tellViews} listener */
export const onActivity = (listener) => (tellViews = listener);

/**
 * @param {number} busy
 * @param {Question[]} questions
 */
export function showActivity(busy, questions, connected = true) {
  const before = activity;
  activity = { busy, questions, connected };
  if (JSON.stringify(before) === JSON.stringify(activity)) return;
  tellViews(activity);

  clearTimeout(fading);
  if (questions.length) showBadge("?", "#b4480a", `Lopper: ${questions[0].title}`);
  else if (busy) showBadge("•••", "#157347", "Lopper is working");
  else fading = setTimeout(() => showBadge("", "#157347", "Lopper"), AFTERGLOW_MS);

  const notIn = (/** @type {Question[]} */ list) => (/** @type {Question} */ question) =>
    !list.some(({ id }) => id === question.id);
  for (const { id } of before.questions.filter(notIn(questions))) void api.notifications.clear(QUESTION + id);
  // A notification cuts long text short, so it only calls the user, who answers in the popup.
  for (const { id, title, detail } of questions.filter(notIn(before.questions))) {
    notify(QUESTION + id, title, `${detail}\nClick to answer.`, lastingNotification);
  }
}

/**
 * @param {string} id
 * @param {string} title
 * @param {string} message
 */
export function notify(id, title, message, more = {}) {
  const iconUrl = api.runtime.getURL("icons/128.png");
  void api.notifications.create(id, { type: "basic", iconUrl, title, message, ...more });
}

/**
 * @param {string} text
 * @param {string} color
 * @param {string} title
 */
function showBadge(text, color, title) {
  if (badge === title) return;
  badge = title;
  void api.action.setBadgeText({ text });
  void api.action.setBadgeBackgroundColor({ color });
  void api.action.setBadgeTextColor({ color: "#ffffff" });
  void api.action.setTitle({ title });
}

// The toolbar's popup cannot open while another program is in front, but a window can.
api.notifications.onClicked.addListener(() => {
  const url = api.runtime.getURL("popup/popup.html");
  api.action.openPopup().catch(() => api.windows.create({ url, type: "popup", width: 460, height: 640 }));
});

onLost(() => showActivity(0, [], false));
