// Tells the host what happens in the tabs that it watches, and in no others.

import { api } from "../browser.js";
import { send } from "./host.js";
import { headerValues } from "./responses.js";

/** @type {Set<number>} */
export const watched = new Set();

/** @type {(tab: number, event: import("../protocol").Event) => undefined} */
const tell = (tab, event) => void (watched.has(tab) && send({ type: "event", tab, event }));

/**
 * New tabs, whose first, blank page is no navigation.
 * @type {Set<number>}
 */
export const blank = new Set();

/** @param {{tabId: number, frameId: number, url: string}} step */
function isReal({ tabId, frameId, url }) {
  if (frameId !== 0 || !blank.has(tabId)) return true;
  return url !== "about:blank" && url !== "";
}

const { webNavigation: navigation, webRequest: requests } = api;

for (const [source, is] of /** @type {const} */ ([
  [navigation.onBeforeNavigate, "navigating"],
  [navigation.onCommitted, "committed"],
  [navigation.onDOMContentLoaded, "parsed"],
  [navigation.onCompleted, "loaded"],
  [navigation.onHistoryStateUpdated, "moved"],
  [navigation.onReferenceFragmentUpdated, "moved"],
])) {
  source.addListener((step) => isReal(step) && tell(step.tabId, { is, top: step.frameId === 0 }));
}
navigation.onErrorOccurred.addListener(
  (step) => isReal(step) && tell(step.tabId, { is: "navigation_failed", top: step.frameId === 0, error: step.error }),
);
// Firefox may tell of a commit only after the page has loaded.
navigation.onCommitted.addListener(async (step) => {
  if (step.frameId !== 0 || !watched.has(step.tabId) || !isReal(step)) return;
  blank.delete(step.tabId);
  const tab = await api.tabs.get(step.tabId).catch(() => undefined);
  if (tab?.status === "complete" && tab.url === step.url) tell(step.tabId, { is: "loaded", top: true });
});
navigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
  if (!watched.has(sourceTabId)) return;
  watched.add(tabId);
  blank.add(tabId);
  tell(sourceTabId, { is: "opened", child: tabId });
});
api.tabs.onRemoved.addListener((tabId) => {
  tell(tabId, { is: "closed" });
  watched.delete(tabId);
  blank.delete(tabId);
});

/** @type {chrome.webRequest.RequestFilter} */
const awaited = {
  urls: ["http://*/*", "https://*/*"],
  types: ["xmlhttprequest", "script", "stylesheet", "main_frame", "sub_frame"],
};

/** @param {{tabId: number, requestId: string, statusCode?: number, responseHeaders?: chrome.webRequest.HttpHeader[]}} request */
function ended({ tabId, requestId: id, statusCode: status = 0, responseHeaders }) {
  const [retry_after = null] = headerValues(responseHeaders, /^retry-after$/i);
  return tell(tabId, { is: "request_ended", id, status, retry_after });
}

requests.onBeforeRequest.addListener(
  ({ tabId, requestId: id, url }) => tell(tabId, { is: "request_started", id, url: url.split(/[?#]/)[0] }),
  awaited,
);
requests.onCompleted.addListener(ended, awaited, ["responseHeaders"]);
requests.onErrorOccurred.addListener(ended, awaited);
requests.onResponseStarted.addListener(
  (request) => {
    const [type] = headerValues(request.responseHeaders, /^content-type$/i);
    if (type?.startsWith("text/event-stream")) ended(request);
  },
  awaited,
  ["responseHeaders"],
);
requests.onBeforeRedirect.addListener(({ tabId, url }) => tell(tabId, { is: "redirected", url }), {
  ...awaited,
  types: ["main_frame"],
});

/** @param {{id: number}} download */
async function downloading({ id }) {
  const [found] = watched.size ? await api.downloads.search({ id }) : [];
  if (!found) return;
  const { filename: path, state, referrer, url, startTime } = found;
  const age_ms = Math.min(Math.max(Date.now() - Date.parse(startTime), 0), 2 ** 31);
  for (const tab of watched) tell(tab, { is: "download", id, path, state, referrer: referrer || url, age_ms });
}
api.downloads.onCreated.addListener(downloading);
api.downloads.onChanged.addListener(downloading);
