// Chromium shows a popup only once it has loaded, so the views' code is fetched after the first frame.

const start = () => import("./main.js");
addEventListener("load", () => (document.hidden ? start() : requestAnimationFrame(() => setTimeout(start))));
