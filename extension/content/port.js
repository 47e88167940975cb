// Connects the content script, which `lopperEngine` makes, to the background script.
globalThis.lopperPort ??= (() => {
  const api = globalThis.browser ?? chrome;
  /** @type {(element: any) => ShadowRoot | null} */
  const shadowRootOf = api.dom?.openOrClosedShadowRoot
    ? (element) => (element instanceof HTMLElement ? api.dom.openOrClosedShadowRoot(element) : null)
    : (element) => element.openOrClosedShadowRoot;

  // In Chromium, a field named `firstChild` takes the place of its form's own.
  const forms = api.dom ? HTMLFormElement.prototype : undefined;
  /** @type {ProxyHandler<HTMLFormElement>} */
  const ownMembers = {
    get(form, name) {
      const member = Reflect.get(HTMLFormElement.prototype, name, form);
      return typeof member === "function" ? member.bind(form) : member;
    },
  };
  const unshadowed = (/** @type {any} */ value) =>
    forms && value && Object.getPrototypeOf(value) === forms ? new Proxy(value, ownMembers) : value;

  /** @type {import("../globals").Engine | undefined} */
  let engine;
  let channel = "";
  const running = () => {
    if (!engine) {
      engine = globalThis.lopperEngine(unshadowed);
      engine.start(engine.name, shadowRootOf, channel);
    }
    return engine;
  };

  api.runtime.onConnect.addListener((port) => {
    channel = port.name;
    port.onMessage.addListener(async ({ id, call }) => {
      try {
        port.postMessage({ id, value: running().handle(call) });
        // Frameworks render in microtasks, which belong to the call.
        for (let turn = 0; turn < 20; turn++) await null;
        engine?.end_of_task();
      } catch (error) {
        // A string is a refusal. Anything else leaves the instance unsound, so it is made anew.
        if (typeof error === "string") return port.postMessage({ id, error });
        engine = undefined;
        port.postMessage({ id, error: `the content script crashed (${error}); take a new snapshot` });
      }
    });
  });
  return true;
})();
