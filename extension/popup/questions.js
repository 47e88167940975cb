// Site requests, confirmations and human checks, above whichever view shows.

import { byId, fill, make, note } from "./dom.js";
import { activity, answer, onActivity } from "./host.js";

/** @import { Answer, Question, QuestionKind } from "../protocol" */

/** A click or a key that was meant for what stood here before must not answer. */
const ARMING_MS = 500;

/** @type {Record<QuestionKind, [Answer, string][]>} */
const ANSWERS = {
  site: [["once", "Allow once"], ["always", "Always"], ["no", "Not now"], ["never", "Never"]],
  confirm: [["once", "Allow"], ["always", "Allow all like it in this task"], ["no", "No"]],
  human_check: [["no", "Give up"]],
};

/** @type {Question | undefined} */
let shown;

/** One at a time, so that an answered question never shifts another's buttons under the pointer. */
function show() {
  const [question] = activity.questions;
  if (question?.id === shown?.id) return;
  shown = question;
  fill(byId("questions"), question && card(question));
}

/** @param {Question} question */
function card({ id, kind, title, detail }) {
  const buttons = ANSWERS[kind].map(([reply, label]) =>
    make("button", { className: reply === "once" ? "primary" : "", disabled: true, onclick: () => answer(id, reply) }, label),
  );
  setTimeout(() => buttons.forEach((button) => (button.disabled = false)), ARMING_MS);
  const card = note("warn", title, make("p", "", detail), make("div", "row", ...buttons));
  card.classList.add("question");
  return card;
}

show();
onActivity(show);
