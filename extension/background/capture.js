// Takes a picture of one tab, and paints over what must not be seen.

import { api, capturesHiddenTabs } from "../browser.js";

/** Chromium allows two captures a second. */
const CAPTURE_PAUSE_MS = 550;
/** @type {ImageBitmap | undefined} */
let picture;
let lastCapture = 0;

/**
 * Keeps the picture here until the host has seen that the page stood still for it.
 * @param {number} tabId
 */
export async function capture(tabId) {
  const url = await (capturesHiddenTabs ? /** @type {any} */ (api.tabs).captureTab(tabId) : captureInFront(tabId));
  picture = await createImageBitmap(await (await fetch(url)).blob());
}

/**
 * @param {number[]} size The viewport in CSS pixels.
 * @param {number[][]} masks
 * @returns {Promise<string>} A PNG in base64, one pixel to the CSS pixel.
 */
export async function develop([width, height], masks) {
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d");
  if (!picture || !context) throw new Error("there is no picture");
  context.drawImage(picture, 0, 0, width, height);
  picture = undefined;
  for (const [x, y, across, down] of masks) context.fillRect(x, y, across, down);
  const bytes = new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/**
 * Chromium pictures whichever tab is in front, so ours goes there for a moment.
 * @param {number} tabId
 * @returns {Promise<string>}
 */
async function captureInFront(tabId) {
  const pause = Math.max(0, lastCapture + CAPTURE_PAUSE_MS - Date.now());
  await new Promise((resolve) => setTimeout(resolve, pause));
  const { windowId } = await api.tabs.get(tabId);
  const inFront = async () => (await api.tabs.query({ active: true, windowId }))[0]?.id;
  const theirs = await inFront();
  let disturbed = false;
  const watch = (/** @type {{tabId: number, windowId: number}} */ shown) => {
    disturbed ||= shown.windowId === windowId && shown.tabId !== tabId;
  };
  api.tabs.onActivated.addListener(watch);
  try {
    await api.tabs.update(tabId, { active: true });
    const url = await api.tabs.captureVisibleTab(windowId, { format: "png" });
    disturbed ||= (await inFront()) !== tabId;
    if (disturbed) throw new Error("another tab came to the front during the screenshot; try again");
    return url;
  } finally {
    lastCapture = Date.now();
    api.tabs.onActivated.removeListener(watch);
    if (!disturbed && theirs !== undefined && theirs !== tabId) await api.tabs.update(theirs, { active: true });
  }
}
