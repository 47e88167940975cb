// Tells the host what happens in the tabs that it watches, and in no others.

import { api } from "../browser.js";
import { send } from "./host.js";
import { headerValues } from "./responses.js";

/** @type {Set<number>} */
export const watched = new Set();

/** @type {(tab: number, event: import("../protocol").Event) => undefined} */
const tell = (tab, event) => void (watched.has(tab) && send({ type: "event", tab, event }));

const { webNavigation: navigation, webRequest: requests } = api;

for (const [source, is] of /** @type {const} */ ([
  [navigation.onBeforeNavigate, "navigating"],
  [navigation.onCommitted, "committed"],
  [navigation.onDOMContentLoaded, "parsed"],
  [navigation.onCompleted, "loaded"],
  [navigation.onHistoryStateUpdated, "moved"],
  [navigation.onReferenceFragmentUpdated, "moved"],
])) {
  source.addListener(({ tabId, frameId }) => tell(tabId, { is, top: frameId === 0 }));
}
navigation.onErrorOccurred.addListener(({ tabId, frameId, error }) =>
  tell(tabId, { is: "navigation_failed", top: frameId === 0, error }),
);
navigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
  if (watched.has(sourceTabId)) watched.add(tabId);
  tell(sourceTabId, { is: "opened", child: tabId });
});
api.tabs.onRemoved.addListener((tabId) => {
  tell(tabId, { is: "closed" });
  watched.delete(tabId);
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
  const { filename: path, state, referrer, url } = found;
  for (const tab of watched) tell(tab, { is: "download", id, path, state, referrer: referrer || url });
}
api.downloads.onCreated.addListener(downloading);
api.downloads.onChanged.addListener(downloading);
