// The popup's line to the host, by way of the background script.

import { api } from "../browser.js";

/** @import { Answer, Ask, Caller, Command, ToClient } from "../protocol" */
/** @import * as Protocol from "../protocol" */
/** @import { Activity } from "../background/activity.js" */

/**
 * @typedef {{
 *   preferences: Protocol.Preferences, run: Protocol.ShownRun, runs: Protocol.ListedRun[],
 *   controls: Protocol.Control[], retry: Protocol.Decision, template: Protocol.Template, teach: string,
 *   [other: string]: unknown,
 * }} Replies
 */

const RECONNECT_MS = 500;

/** @type {Activity} */
export let activity = { busy: 0, questions: [], connected: false };
/** @type {((before: Activity) => void)[]} */
const listeners = [];
/** @type {(missing: string) => void} */
let tellMissing = () => {};
let view = watch();

/** @param {(before: Activity) => void} listener */
export const onActivity = (listener) => listeners.push(listener);

/** @param {typeof tellMissing} listener Hears why there is no host, or "" once there is one. */
export const onMissing = (listener) => (tellMissing = listener);

/** @type {(question: number, answer: Answer) => void} */
export const answer = (question, answer) => view.postMessage({ question, answer });

/**
 * @param {Command} command
 * @param {Partial<Caller>} caller
 * @returns {Promise<unknown>}
 */
export function request(command, caller = {}) {
  const port = api.runtime.connect();
  port.postMessage({ command, caller: { name: "popup", attended: true, ...caller } });
  return new Promise((resolve, reject) => {
    port.onDisconnect.addListener(() => reject(new Error("the extension was restarted; try again")));
    port.onMessage.addListener((/** @type {ToClient} */ message) => {
      if ("done" in message) resolve(message.done);
      else if ("failed" in message) reject(new Error(message.failed.message));
      else return;
      tellMissing("failed" in message && message.failed.exit === "no_browser" ? message.failed.message : "");
      port.disconnect();
    });
  });
}

/**
 * @template {Ask} Asked
 * @param {Asked} popup
 * @param {Partial<Caller>} [caller]
 */
export const ask = (popup, caller) => /** @type {Promise<Replies[Asked["for"]]>} */ (request({ popup }, caller));

function watch() {
  const port = api.runtime.connect({ name: "view" });
  port.onMessage.addListener((/** @type {Activity} */ now) => {
    const before = activity;
    activity = now;
    for (const listener of listeners) listener(before);
  });
  port.onDisconnect.addListener(() => setTimeout(() => (view = watch()), RECONNECT_MS));
  return port;
}
