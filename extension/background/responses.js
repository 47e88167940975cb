// Remembers the status and the script policies with which each frame's document arrived.

import { api } from "../browser.js";

/** @typedef {{url: string, status: number, method: string, policies: string[]}} Response */

/** @type {Map<number, Map<number, {pending?: Response, shown?: Response}>>} */
const tabs = new Map();

/**
 * Undefined if the response was not seen, as when a service worker or a cache gave it.
 * @type {(tabId: number, frameId: number) => string[] | undefined}
 */
export const policiesOf = (tabId, frameId) => tabs.get(tabId)?.get(frameId)?.shown?.policies;

/** @param {number} tabId */
export function responseOf(tabId) {
  const shown = tabs.get(tabId)?.get(0)?.shown;
  return { status: shown?.status ?? null, posted: shown?.method === "POST" };
}

/** @type {(headers: chrome.webRequest.HttpHeader[] | undefined, name: RegExp) => string[]} */
export const headerValues = (headers, name) =>
  (headers ?? []).filter((header) => name.test(header.name)).map(({ value = "" }) => value);

api.webRequest.onHeadersReceived.addListener(
  ({ tabId, frameId, url, method, statusCode: status, responseHeaders }) => {
    const frames = tabs.get(tabId) ?? new Map();
    const policies = headerValues(responseHeaders, /^content-security-policy(-report-only)?$/i);
    tabs.set(tabId, frames.set(frameId, { ...frames.get(frameId), pending: { url, status, method, policies } }));
    return undefined;
  },
  { urls: ["http://*/*", "https://*/*"], types: ["main_frame", "sub_frame"] },
  ["responseHeaders"],
);

api.webNavigation.onCommitted.addListener(({ tabId, frameId, url }) => {
  const pending = tabs.get(tabId)?.get(frameId)?.pending;
  // "Not modified" may leave out the policy that the cached page came with.
  const known = pending?.url.split("#")[0] === url.split("#")[0] && pending.status !== 304;
  if (frameId === 0) tabs.set(tabId, new Map());
  tabs.get(tabId)?.set(frameId, { shown: known ? pending : undefined });
});

api.tabs.onRemoved.addListener((tabId) => tabs.delete(tabId));
