// The native-messaging port to the host, which is started again whenever it goes away.

import { api, browserName, closeReason } from "../browser.js";

/** @typedef {import("../protocol").ToExtension} ToExtension */

const HOST_NAME = "dev.lopper.host";
const LONGEST_PAUSE_MS = 20_000;

/** @type {chrome.runtime.Port | undefined} */
let port;
/** @type {(message: ToExtension) => void} */
let receive = () => {};
/** @type {((reason: string) => void)[]} */
const mourners = [];
let pause = 0;
let connecting = Promise.resolve();

/** @param {typeof receive} listener */
export function listen(listener) {
  receive = listener;
  // These wake a worker that the browser has stopped.
  api.runtime.onStartup.addListener(connect);
  api.alarms.onAlarm.addListener(connect);
  api.permissions.onAdded.addListener(tellAccess);
  api.permissions.onRemoved.addListener(tellAccess);
  void api.alarms.create("connect", { periodInMinutes: 0.5 });
  void connect();
}

/** @param {(reason: string) => void} listener */
export const onLost = (listener) => mourners.push(listener);

/** @param {import("../protocol").FromExtension} message */
export const send = (message) => port?.postMessage(message);

/** Resolves once there is a port, which may yet turn out to have no host behind it. */
export const connect = () => (connecting = connecting.then(() => (port ? undefined : open())));

async function open() {
  const hello = await introduce();
  const opened = (port = api.runtime.connectNative(HOST_NAME));
  let parts = "";
  opened.onMessage.addListener((/** @type {ToExtension} */ message) => {
    pause = 0;
    if (message.type === "working") return void api.storage.session.set({ working: message.tabs });
    if (message.type !== "part") return receive(message);
    parts += message.text;
    if (!message.last) return;
    const whole = JSON.parse(parts);
    parts = "";
    receive(whole);
  });
  opened.onDisconnect.addListener(() => {
    const reason = closeReason(opened) ?? "the host ended";
    port = undefined;
    for (const mourn of mourners) mourn(reason);
    pause = Math.min(pause * 2 + 100, LONGEST_PAUSE_MS);
    setTimeout(connect, pause);
  });
  send({ type: "hello", ...hello });
  void tellAccess();
}

async function tellAccess() {
  send({ type: "access", all_sites: await api.permissions.contains({ origins: ["http://*/*", "https://*/*"] }) });
}

/** @returns {Promise<import("../protocol").Hello>} */
async function introduce() {
  const stored = await api.storage.local.get("profile");
  const profile = String(stored.profile ?? crypto.randomUUID().slice(0, 4));
  await api.storage.local.set({ profile });
  const launched = await fetch(api.runtime.getURL("launched.json")).then(
    (response) => response.json(),
    () => null,
  );
  // A page on Chromium's command line can hang for good if this extension loads meanwhile.
  if (launched?.url && !(await api.storage.session.get("begun")).begun) {
    await api.storage.session.set({ begun: true });
    let first;
    while (!(first = (await api.tabs.query({}))[0])) await new Promise((resolve) => setTimeout(resolve, 50));
    await api.tabs.update(first.id, { url: launched.url });
  }
  return {
    // Firefox keeps giving the old manifest after it has reloaded new files.
    version: (await (await fetch(api.runtime.getURL("manifest.json"))).json()).version,
    browser: browserName(),
    profile,
    launched: Boolean(launched),
    headless: Boolean(launched?.headless),
    working: /** @type {import("../protocol").WorkingTab[]} */ ((await api.storage.session.get("working")).working ?? []),
  };
}
