// Puts the content script into a frame when it is first needed, and carries calls to it.

import { api, closeReason, policyBindsWasm } from "../browser.js";
import { tellListeners } from "./listeners.js";
import { allowsWasm } from "./policy.js";
import { policiesOf } from "./responses.js";

/** @typedef {(call: unknown) => Promise<string>} Line */

/** @type {Map<string, Promise<Line>>} */
const lines = new Map();

api.webNavigation.onCommitted.addListener(({ tabId, frameId }) => lines.delete(`${tabId}:${frameId}`));

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {unknown} message
 * @returns {Promise<string>}
 */
export async function call(tabId, frameId, message) {
  const key = `${tabId}:${frameId}`;
  let line = lines.get(key);
  if (!line) {
    // Whatever is there now has not been through the host's guard.
    if (/** @type {{document?: number}} */ (message).document) throw new Error("the page has been replaced by another");
    const forget = () => lines.get(key) === line && lines.delete(key);
    line = inject(tabId, frameId).then((channel) => connect(tabId, frameId, channel, forget));
    lines.set(key, line);
    line.catch(forget);
  }
  return (await line)(message);
}

/**
 * @param {number} tabId
  * @param {number} frameId
 * @returns {Promise<string>} The event type on which the frame's two worlds talk.
 */
async function inject(tabId, frameId) {
  const where = { target: { tabId, frameIds: [frameId] }, injectImmediately: true };
  const channel = crypto.randomUUID();
  // A frame that runs no scripts has no listeners to tell of.
  const listening = api.scripting
    .executeScript({ ...where, world: "MAIN", func: tellListeners, args: [channel] })
    .catch(() => {});
  let wasm = !policyBindsWasm;
  // Trying would send the site a report, so WASM runs only where it is known to be allowed.
  const headers = policiesOf(tabId, frameId);
  if (!wasm && headers?.every(allowsWasm)) {
    const [{ result }] = await api.scripting.executeScript({ ...where, func: policiesInMarkup });
    wasm = Boolean(result?.every(allowsWasm));
  }
  const files = [wasm ? "/content/wasm.js" : "/content/translated.js", "/content/port.js"];
  await Promise.all([listening, api.scripting.executeScript({ ...where, files })]);
  return channel;
}

/** Runs in the page. Until its head is parsed, a policy may be yet to come. */
function policiesInMarkup() {
  const tags = document.querySelectorAll('meta[http-equiv="content-security-policy" i]');
  return document.body ? Array.from(tags, (tag) => tag.getAttribute("content") ?? "") : undefined;
}

/**
 * @param {number} tabId
 * @param {number} frameId
 * @param {string} channel
 * @param {() => void} onClose
 * @returns {Line}
 */
function connect(tabId, frameId, channel, onClose) {
  const port = api.tabs.connect(tabId, { frameId, name: channel });
  /** @type {Map<number, {resolve: (value: string) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  let last = 0;
  port.onMessage.addListener(({ id, value, error }) => {
    if (error === undefined) waiting.get(id)?.resolve(value);
    else waiting.get(id)?.reject(new Error(error));
    waiting.delete(id);
  });
  port.onDisconnect.addListener(() => {
    closeReason(port);
    onClose();
    for (const { reject } of waiting.values()) reject(new Error("the page went away"));
  });
  return (call) =>
    new Promise((resolve, reject) => {
      waiting.set(++last, { resolve, reject });
      port.postMessage({ id: last, call });
    });
}
