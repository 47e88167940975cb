// The background script: carries out the host's orders, and tells it what the browser does.

import { showActivity } from "./activity.js";
import "./events.js";
import { listen, send } from "./host.js";
import { carryOut } from "./orders.js";
import { relay } from "./relay.js";

listen(async (message) => {
  if (message.type === "popup") return relay(message.id, message.message);
  if (message.type === "activity") return showActivity(message.busy, message.questions);
  if (message.type !== "order") return;
  try {
    send({ type: "reply", id: message.id, value: await carryOut(message.order) });
  } catch (error) {
    send({ type: "reply", id: message.id, error: error instanceof Error ? error.message : String(error) });
  }
});
