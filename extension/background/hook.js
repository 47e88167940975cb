// Runs in a page's main world, and only for the length of an action.

/**
 * Stands in for what would hang the tab (dialogs) or is denied to untrusted events (new windows,
 * pointer capture), and follows the action through the timers and requests that it starts.
 * It is sent to the page as text, so it can use nothing outside itself.
 * @param {string} channel the event type on which it reports to the content script
 * @param {string | null} accept
 */
export function standIn(channel, accept) {
  /** The page gets its own back if the content script says nothing for this long: at first, and later. */
  const LEASE_MS = [5000, 12_000];
  /** Frameworks render in microtasks, which belong to the code that queued them. */
  const MICROTASK_TURNS = 40;
  const FRAME_MS = 16;
  const LONGEST_ANIMATION_MS = 1500;
  const page = /** @type {any} */ (window);
  const { setTimeout, clearTimeout, cancelAnimationFrame } = page;
  const lease = new AbortController();
  const expireIn = (/** @type {number} */ ms) => setTimeout.call(page, () => lease.abort(), ms);
  let expiry = expireIn(LEASE_MS[0]);
  const report = (/** @type {object} */ what) =>
    dispatchEvent(new CustomEvent(channel, { detail: JSON.stringify(what) }));

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: (...args: any[]) => any, args: any[], self: any) => unknown} instead
   */
  function replace(owner, name, instead) {
    const original = owner?.[name];
    if (typeof original !== "function") return;
    const proxy = new Proxy(original, {
      apply(_, self, args) {
        const call = (/** @type {any[]} */ ...given) => Reflect.apply(original, self, given);
        return lease.signal.aborted ? call(...args) : instead(call, args, self);
      },
    });
    Reflect.set(owner, name, proxy);
    lease.signal.addEventListener("abort", () => owner[name] === proxy && Reflect.set(owner, name, original));
  }

  // Dialogs and windows.

  const answers = { alert: undefined, confirm: accept !== null, prompt: accept, print: undefined };
  for (const [kind, answer] of Object.entries(answers)) {
    replace(page, kind, (_, [text]) => {
      report({ dialog: { kind, text: String(text ?? ""), accepted: accept !== null } });
      return answer;
    });
  }
  const first = { capture: true, signal: lease.signal };
  if (accept !== null) addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), first);
  replace(page, "open", (open, [url, target, features]) => {
    const opened = open(url, target, features);
    // A window that is cut loose is null even when it opens.
    const unknown = /noopener|noreferrer/.test(features ?? "") && navigator.userActivation.isActive;
    const here = /^_(self|parent|top)$/.test(target);
    if (!opened && url && !unknown && !here) report({ open: { url: new URL(url, document.baseURI).href } });
    return opened;
  });
  // The content script hears the click on a file field only if that is in the document.
  replace(HTMLElement.prototype, "click", (click, _, element) => {
    const loose = !element.parentNode && element.type === "file";
    if (loose) document.head.append(element);
    click();
    if (loose) element.remove();
  });
  for (const kind of ["dragenter", "dragover", "drop"]) {
    const handOver = (/** @type {any} */ { relatedTarget: carrier, dataTransfer: data }) => {
      if (!running || carrier?.type !== "file" || data.files.length) return;
      for (const file of carrier.files) data.items.add(file);
    };
    addEventListener(kind, handOver, first);
  }
  // A window in the background sends no focus events, so the content script does.
  for (const name of ["focus", "blur"]) {
    replace(HTMLElement.prototype, name, (move, args) => {
      report({ focusing: { done: false } });
      move(...args);
      report({ focusing: { done: true } });
    });
  }
  replace(Element.prototype, "setPointerCapture", (capture, args, element) => {
    if (!running) return capture(...args);
    return void element.dispatchEvent(new PointerEvent("gotpointercapture", { bubbles: true, composed: true }));
  });
  replace(Element.prototype, "releasePointerCapture", (release, args) => (running ? undefined : release(...args)));

  // The action's own code.

  /** How many stretches of the action's own code are running. */
  let running = 0;
  let requests = 0;
  /** @type {Map<string, {due: number, hurry: () => void}>} */
  const awaited = new Map();

  /** @param {string} id */
  function enter(id) {
    running++;
    awaited.delete(id);
    report({ entered: { id } });
  }
  async function leave() {
    for (let turn = 0; turn < MICROTASK_TURNS; turn++) await null;
    running--;
    report({ left: {} });
  }
  function request() {
    const id = `request${++requests}`;
    report({ awaited: { id } });
    return id;
  }

  /**
   * What repeats has no `cancel`, since hurrying one round must not end the others.
   * @type {(name: string, kind: string, cancel?: Function) => void}
   */
  const follow = (name, kind, cancel) =>
    replace(page, name, (schedule, [callback, ...rest]) => {
      // A hidden tab draws no frames, so there every wait for one is served by `hurry`.
      const stalls = kind === "frame" && document.hidden;
      if (!(running || stalls) || typeof callback !== "function") return schedule(callback, ...rest);
      const own = running > 0;
      const ms = kind === "frame" ? FRAME_MS : Number(rest[0]) || 0;
      const fire = (/** @type {unknown[]} */ ...args) => {
        if (!own || lease.signal.aborted) return awaited.delete(id), callback.apply(page, args);
        enter(id);
        if (!cancel) expect();
        try {
          return callback.apply(page, args);
        } finally {
          void leave();
        }
      };
      const handle = schedule(fire, ...rest);
      const id = kind + handle;
      const hurry = () => {
        cancel?.call(page, handle);
        fire(...(kind === "frame" ? [performance.now()] : rest.slice(1)));
      };
      const expect = () => awaited.set(id, { due: performance.now() + ms, hurry });
      expect();
      if (own) report({ awaited: { id, ms } });
      return handle;
    });
  follow("setTimeout", "timer", clearTimeout);
  follow("setInterval", "timer");
  follow("requestAnimationFrame", "frame", cancelAnimationFrame);
  for (const [name, kind] of [
    ["clearTimeout", "timer"],
    ["clearInterval", "timer"],
    ["cancelAnimationFrame", "frame"],
  ]) {
    replace(page, name, (cancel, [handle]) => {
      awaited.delete(kind + handle);
      report({ dropped: { id: kind + handle } });
      return cancel(handle);
    });
  }

  const readers = ["json", "text", "blob", "arrayBuffer"].map((name) => [Response.prototype, name]);
  for (const [owner, name] of [[page, "fetch"], ...readers]) {
    replace(owner, name, (start, args) => {
      if (!running) return start(...args);
      const id = request();
      return Promise.resolve(start(...args)).finally(() => (enter(id), void leave()));
    });
  }
  replace(XMLHttpRequest.prototype, "send", (send, args, sent) => {
    send(...args);
    if (!running || sent.readyState === sent.DONE) return;
    const id = request();
    const ended = new AbortController();
    const options = { capture: true, signal: ended.signal };
    sent.addEventListener("readystatechange", () => sent.readyState === sent.DONE && enter(id), options);
    sent.addEventListener("loadend", () => (ended.abort(), void leave()), options);
  });

  // Where the trail cannot be followed, the answer is given this many milliseconds.
  for (const [owner, name, ms] of [
    [MessagePort.prototype, "postMessage", 150],
    [page.Scheduler?.prototype, "postTask", 150],
    [page, "requestIdleCallback", 300],
    [IDBDatabase.prototype, "transaction", 500],
    [Worker.prototype, "postMessage", 1500],
    [WebSocket.prototype, "send", 1500],
  ]) {
    replace(owner, name, (hand, args) => {
      if (running) report({ handed_on: { ms } });
      return hand(...args);
    });
  }

  /**
   * What fades in never begins to in a hidden tab, so it is taken to its end.
   * @param {Document | ShadowRoot} root
   */
  function finishAnimations(root) {
    for (const animation of /** @type {any[]} */ (root.getAnimations())) {
      const { effect, playState, transitionProperty: propertyName, animationName } = animation;
      if (playState !== "running" || !(effect?.getComputedTiming().endTime < LONGEST_ANIMATION_MS)) continue;
      enter("animation");
      animation.finish();
      const init = { bubbles: true, propertyName, animationName };
      if (propertyName) effect.target.dispatchEvent(new TransitionEvent("transitionend", init));
      else if (animationName) effect.target.dispatchEvent(new AnimationEvent("animationend", init));
      else animation.dispatchEvent(new AnimationPlaybackEvent("finish"));
      void leave();
    }
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) finishAnimations(shadowRoot);
  }
  if (document.hidden) finishAnimations(document);

  /** A hidden tab's timers run once a second at best, so the host's clock drives them. */
  function tick() {
    clearTimeout.call(page, expiry);
    expiry = expireIn(LEASE_MS[1]);
    if (!document.hidden) return;
    for (const [id, { due, hurry }] of [...awaited]) {
      if (due <= performance.now() && awaited.has(id)) hurry();
    }
    finishAnimations(document);
  }
  addEventListener(`${channel}-acting`, () => running++, lease);
  addEventListener(`${channel}-acted`, () => running--, lease);
  addEventListener(`${channel}-tick`, tick, lease);
  addEventListener(`${channel}-over`, () => lease.abort(), lease);
  addEventListener("pagehide", () => lease.abort(), lease);
}
