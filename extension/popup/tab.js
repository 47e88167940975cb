// The tab that this view is about: the one under the popup or beside the panel, or for a view in
// a tab or a window of its own, the one that it was opened from.

import { api } from "../browser.js";
import { ask } from "./host.js";

const pinned = Number(new URLSearchParams(location.search).get("tab"));
const [own, { id: ownWindow = 0 }] = await Promise.all([api.tabs.getCurrent(), api.windows.getCurrent()]);

export const windowId = ownWindow;
export const inToolbar = location.hash === "#toolbar";
export const inTab = Boolean(own);
export let tab = await find();

/** @type {((another: boolean) => void)[]} */
const listeners = [];

/** @param {(another: boolean) => void} listener Called when it is another tab, or the tab shows another page. */
export const onTabChange = (listener) => listeners.push(listener);

/** The tab's host name; empty unless it shows a web page. */
export const site = () => (/^https?:/.test(tab?.url ?? "") ? new URL(tab?.url ?? "").hostname : "");

/**
 * Asking allows the tab's site for that one request.
 * @param {import("../protocol").PageAsk} want
 */
export const askPage = (want, about = tab) =>
  ask({ for: "page", url: about?.url ?? "", want }, { tab: about?.id ?? -1 });

/** @returns {Promise<chrome.tabs.Tab | undefined>} */
async function find() {
  if (pinned) return api.tabs.get(pinned).catch(() => undefined);
  if (!own) return (await api.tabs.query({ active: true, windowId: ownWindow }))[0];
  const pages = await api.tabs.query({ url: ["http://*/*", "https://*/*"] });
  return pages.sort((one, other) => (other.lastAccessed ?? 0) - (one.lastAccessed ?? 0))[0];
}

async function follow(loaded = false) {
  const before = tab;
  tab = await find();
  const another = before?.id !== tab?.id;
  if (loaded || another || before?.url !== tab?.url) listeners.forEach((listener) => listener(another));
}

api.tabs.onActivated.addListener(() => follow());
api.tabs.onRemoved.addListener(() => follow());
api.tabs.onUpdated.addListener((id, { status, url }) => {
  if (id === tab?.id && (url || status === "complete")) void follow(true);
});
