// Goes on in the side panel, which unlike the popup stays open at a click on the page.

import { api, openSidePanel } from "../browser.js";
import { setDraft } from "./drafts.js";
import { windowId } from "./tab.js";
import { showView } from "./views.js";

/** @import { ViewName } from "./views.js" */

const KEY = `handover-${windowId}`;

/**
 * @param {ViewName} view
 * @param {string} [button] The id of a button to press there.
 */
export async function moveToPanel(view, button = "") {
  await Promise.all([openSidePanel(windowId), setDraft(KEY, `${view} ${button}`)]);
  window.close();
}

/** Takes over from a popup, now or when one hands over. */
export function serveAsPanel() {
  api.storage.session.onChanged.addListener((changes) => changes[KEY]?.newValue && takeOver());
  return takeOver();
}

async function takeOver() {
  const { [KEY]: handed } = await api.storage.session.get(KEY);
  if (typeof handed !== "string") return;
  void setDraft(KEY, null);
  const [view, button] = handed.split(" ");
  showView(/** @type {ViewName} */ (view));
  document.getElementById(button)?.click();
}
