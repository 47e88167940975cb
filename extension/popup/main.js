// The popup, the side panel and the tab are this one page. Each view wires itself up.

import { api } from "../browser.js";
import { byId, command, fill, make, note, sentence } from "./dom.js";
import { activity, onActivity, onMissing, request } from "./host.js";
import { moveToPanel, serveAsPanel } from "./panel.js";
import "./page.js";
import "./prompt.js";
import "./questions.js";
import "./run.js";
import "./settings.js";
import { inTab, inToolbar, onTabChange, site, tab } from "./tab.js";
import "./try.js";
import { shownView } from "./views.js";

document.body.classList.toggle("in-tab", inTab);
byId("stop").onclick = () => request("stop");
byId("open-panel").onclick = () => moveToPanel(shownView);
byId("open-tab").onclick = () => api.tabs.create({ url: `${api.runtime.getURL("popup/popup.html")}?tab=${tab?.id}` });

function showHeader() {
  fill(byId("site"), site());
  byId("stop").hidden = !activity.busy;
}
showHeader();
onTabChange(showHeader);
onActivity(showHeader);

let missing = "";
onMissing((reason) => {
  if (reason === missing) return;
  missing = reason;
  const cause = make("div", "muted small", sentence(reason.replace(/; run `lopper setup`$/, ".")));
  const cure = make("p", "", "Run this in a terminal. Lopper then connects by itself.");
  fill(byId("no-host"), Boolean(reason) && note("warn", "Lopper is not set up in this browser", cure, command("lopper setup"), cause));
});

if (!inToolbar && !inTab) void serveAsPanel();
