// All that differs between the browsers.

export const api = globalThis.browser ?? chrome;

const firefox = api.runtime.getURL("").startsWith("moz-extension:");

/** Chromium applies a page's script policy to WASM in a content script; Firefox does not. */
export const policyBindsWasm = !firefox;

/** Firefox can picture a tab that is not in front. */
export const capturesHiddenTabs = firefox;

/** @returns {string} */
export function browserName() {
  if (firefox) return "firefox";
  /** @type {{brand: string}[]} */
  const brands = /** @type {any} */ (navigator).userAgentData?.brands ?? [];
  const names = brands.map(({ brand }) => brand.toLowerCase()).join(" ");
  return ["edge", "brave", "vivaldi", "chrome"].find((name) => names.includes(name)) ?? "chromium";
}

/**
 * Why a port closed, if the browser says.
 * @param {chrome.runtime.Port & {error?: Error}} port
 * @returns {string | undefined}
 */
export const closeReason = (port) => port.error?.message ?? api.runtime.lastError?.message;

/** Keeps a notification up until it is dealt with. Firefox has no such option. */
export const lastingNotification = firefox ? {} : { requireInteraction: true };

/**
 * Opens the side panel or sidebar. It must be called straight from a click.
 * @param {number} windowId
 * @returns {Promise<void>}
 */
export const openSidePanel = (windowId) =>
  firefox ? /** @type {any} */ (api).sidebarAction.open() : api.sidePanel.open({ windowId });
