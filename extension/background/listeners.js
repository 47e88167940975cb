// Runs in a page's main world, where alone the page's click handlers can be seen.

/**
 * Whenever the content script asks, sends an event to each element that has a handler on record.
 * The event types are random, so the page hears neither.
 * @param {string} channel
 */
export function tellListeners(channel) {
  const plain = "div,span,li,td,th,tr,p,img,i,svg,b,h1,h2,h3,h4,h5,h6,a:not([href]),article,section";
  // d3 and Svelte keep handlers on the element, and React marks it with an empty `onclick`.
  const hasOwn = (/** @type {any} */ element) =>
    element.onclick ?? element.__onclick ?? element.__click ?? element.__on?.some(isClick);
  const isClick = (/** @type {any} */ handler) => handler.type === "click";
  addEventListener(channel, () => {
    const { jQuery } = /** @type {any} */ (window);
    for (const element of document.querySelectorAll(plain)) {
      /** @type {{selector?: string}[] | undefined} */
      const handlers = jQuery?.hasData?.(element) ? jQuery._data(element, "events")?.click : [];
      if (hasOwn(element) || handlers?.some(({ selector }) => !selector)) {
        element.dispatchEvent(new Event(`${channel}-has`));
      }
    }
  });
}
