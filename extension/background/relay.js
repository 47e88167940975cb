// Carries the popup's requests to the host, and the replies back.

import { api } from "../browser.js";
import { connect, onLost, send } from "./host.js";

/** @type {Map<number, chrome.runtime.Port>} */
const asking = new Map();
let last = 0;

/**
 * @param {number} id
 * @param {import("../protocol").ToClient} message
 */
export function relay(id, message) {
  asking.get(id)?.postMessage(message);
  if ("done" in message || "failed" in message) asking.delete(id);
}

// Each port carries one request. A task goes on when its popup closes.
api.runtime.onConnect.addListener((port) => {
  if (!port.sender?.url?.startsWith(api.runtime.getURL(""))) return port.disconnect();
  const id = ++last;
  asking.set(id, port);
  port.onDisconnect.addListener(() => asking.delete(id));
  port.onMessage.addListener(async (/** @type {import("../protocol").Request} */ request) => {
    await connect();
    send({ type: "popup", id, request });
  });
});

onLost((reason) => {
  const message = `Lopper's host is not running (${reason}); run \`lopper setup\``;
  for (const id of asking.keys()) relay(id, { failed: { exit: "no_browser", message } });
});
