// Carries the popup's requests and answers to the host, and replies and activity back.

import { api } from "../browser.js";
import { activity, notify, onActivity } from "./activity.js";
import { connect, onLost, send } from "./host.js";

/** @type {Map<number, {port: chrome.runtime.Port, isTask: boolean, closed: boolean}>} */
const asking = new Map();
/** The open popups, side panels and tabs. @type {Set<chrome.runtime.Port>} */
const views = new Set();
let last = 0;

/**
 * @param {number} id
 * @param {import("../protocol").ToClient} message
 */
export function relay(id, message) {
  const asker = asking.get(id);
  if (asker && !asker.closed) asker.port.postMessage(message);
  if (!("done" in message || "failed" in message)) return;
  asking.delete(id);
  if (!asker?.isTask || views.size) return;
  const done = "done" in message && /** @type {import("../protocol").RunReport} */ (message.done).status === "done";
  notify("task", done ? "Lopper has finished the task" : "Lopper could not finish the task", "Click to see its steps.");
}

api.runtime.onConnect.addListener((port) => {
  if (!port.sender?.url?.startsWith(api.runtime.getURL(""))) return port.disconnect();
  return port.name === "view" ? serveView(port) : serveRequest(port);
});

api.commands.onCommand.addListener((command) => command === "stop" && order("stop"));

onActivity((now) => views.forEach((view) => view.postMessage(now)));

onLost((reason) => {
  const message = `Lopper's host is not running (${reason}); run \`lopper setup\``;
  for (const id of asking.keys()) relay(id, { failed: { exit: "no_browser", message } });
});

/**
 * The port carries one request. A task goes on when its popup closes.
 * @param {chrome.runtime.Port} port
 */
function serveRequest(port) {
  const [id, asker] = [++last, { port, isTask: false, closed: false }];
  port.onDisconnect.addListener(() => (asker.closed = true));
  port.onMessage.addListener(async (/** @type {import("../protocol").Request} */ request) => {
    const { command } = request;
    asker.isTask = typeof command === "object" && "popup" in command && command.popup.for === "start";
    asking.set(id, asker);
    await connect();
    send({ type: "popup", id, request });
  });
}

/**
 * The port stays open for the life of a view.
 * @param {chrome.runtime.Port} port
 */
function serveView(port) {
  views.add(port);
  port.postMessage(activity);
  port.onMessage.addListener(({ question, answer }) => send({ type: "answer", question, answer }));
  port.onDisconnect.addListener(() => {
    views.delete(port);
    if (!views.size) order({ popup: { for: "leave" } });
  });
}

/** @param {import("../protocol").Command} command */
function order(command) {
  const caller = /** @type {import("../protocol").Caller} */ ({});
  send({ type: "popup", id: ++last, request: { command, caller } });
}
