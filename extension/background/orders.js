// What the host can ask of the browser.

import { api } from "../browser.js";
import { capture, develop } from "./capture.js";
import { blank, watched } from "./events.js";
import { call } from "./frames.js";
import { standIn } from "./hook.js";
import { responseOf } from "./responses.js";

/**
 * @param {import("../protocol").Order} order
 * @returns {Promise<unknown>}
 */
export async function carryOut(order) {
  switch (order.do) {
    case "tabs":
      return listTabs();
    case "watch":
      return watch(order.tab);
    case "call":
      return call(order.tab, order.frame, order.call);
    case "hook":
      return void (await api.scripting.executeScript({
        target: { tabId: order.tab, frameIds: [order.frame] },
        world: "MAIN",
        injectImmediately: true,
        func: standIn,
        args: [order.channel, order.accept],
      }));
    case "navigate":
      return void (await api.tabs.update(order.tab, { url: order.url }));
    case "back":
      return go(order.tab, -1).catch(() => api.tabs.goBack(order.tab));
    case "forward":
      return go(order.tab, 1).catch(() => api.tabs.goForward(order.tab));
    case "reload":
      return api.tabs.reload(order.tab);
    case "create":
      return create(order.opener, order.active, order.window);
    case "capture":
      return capture(order.tab);
    case "develop":
      return develop(order.size, order.masks);
    case "restart":
      return api.runtime.reload();
    case "activate":
      return void (await api.tabs.update(order.tab, { active: true }));
    case "close":
      return api.tabs.remove(order.tab);
  }
}

/**
 * The browser's own buttons skip the pages that were left with no trusted input.
 * @param {number} tabId
 * @param {number} steps
 */
async function go(tabId, steps) {
  const func = (/** @type {number} */ steps) => history.go(steps);
  await api.scripting.executeScript({ target: { tabId }, injectImmediately: true, func, args: [steps] });
}

/** @returns {Promise<import("../protocol").Tab[]>} */
async function listTabs() {
  const [all, [front]] = await Promise.all([
    api.tabs.query({}),
    api.tabs.query({ active: true, lastFocusedWindow: true }),
  ]);
  return all.map(({ id = 0, url = "", title = "" }) => ({ id, url, title, active: id === front?.id }));
}

/**
 * @param {number} tabId
 * @returns {Promise<import("../protocol").TabState>}
 */
async function watch(tabId) {
  watched.add(tabId);
  const [tab, found] = await Promise.all([api.tabs.get(tabId), api.webNavigation.getAllFrames({ tabId })]);
  // Chromium also lists the frames of pages that it has prerendered or cached.
  const live = (found ?? []).filter((frame) => (frame.documentLifecycle ?? "active") === "active");
  const inner = live.filter((frame) => frame.parentFrameId >= 0);
  const top = live.find((frame) => frame.frameId === 0);
  return {
    frames: [
      { id: 0, parent: null, url: top?.url || tab.url || "" },
      ...inner.map(({ frameId, parentFrameId, url }) => ({ id: frameId, parent: parentFrameId, url })),
    ],
    discarded: Boolean(tab.discarded),
    ...responseOf(tabId),
  };
}

/**
 * @param {number | null} opener
 * @param {boolean} active
 * @param {boolean} ownWindow
 * @returns {Promise<number>}
 */
async function create(opener, active, ownWindow) {
  const url = "about:blank";
  const beside = opener === null ? undefined : await api.tabs.get(opener);
  const tab = ownWindow
    ? (await api.windows.create({ url, focused: false }))?.tabs?.[0]
    : await api.tabs.create({ url, active: active || Boolean(beside?.active), windowId: beside?.windowId });
  if (tab?.id === undefined) throw new Error("the browser made no tab");
  watched.add(tab.id);
  blank.add(tab.id);
  await mark(tab.id, tab.windowId).catch(() => {}); // Not every browser has tab groups.
  return tab.id;
}

/**
 * @param {number} tabId
 * @param {number} windowId
 */
async function mark(tabId, windowId) {
  const [ours] = await api.tabGroups.query({ title: "Lopper", windowId });
  const place = ours ? { groupId: ours.id } : { createProperties: { windowId } };
  const group = await api.tabs.group({ tabIds: [tabId], ...place });
  await api.tabGroups.update(group, { title: "Lopper", color: "green" });
}
