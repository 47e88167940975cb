// Scores as bars.

import { make } from "./dom.js";

/**
 * Makes bars on one scale, which runs from zero, or the lowest score if that is less, to the highest.
 * @param {(number | null)[]} scores
 * @param {number} hue
 * @param {number[]} others Scores that are shown beside these, and share their scale.
 */
export function barsFor(scores, hue, others = []) {
  const known = [...scores, ...others].filter((score) => score !== null);
  const [low, high] = [Math.min(0, ...known), Math.max(0, ...known)];
  return scores.map((score) => {
    if (score === null) return make("div", { className: "score", title: "Not scored" }, "–");
    const level = make("div", "");
    level.style.width = `${((score - low) / (high - low || 1)) * 100}%`;
    const number = score.toFixed(Math.abs(score) < 10 ? 2 : 1).replace("-", "−");
    return make("div", `score hue-${hue}`, make("div", "bar", level), make("span", "number", number));
  });
}
