// Runs in the page, and knows nothing of Lopper. Asked `pin`, it finds the element in a box and
// notes how the page is; asked `judge`, it says what differs from just before the first event.
window.witnessActions = (server) => {
  const foreign = (url) => new URL(url, location).hostname !== location.hostname;
  const keepHome = (event, url) => url && foreign(url) && event.preventDefault();
  addEventListener("click", (event) => keepHome(event, event.composedPath().find((e) => e.origin)?.href), true);
  addEventListener("submit", (event) => keepHome(event, event.target.getAttribute("action")), true);
  window.navigation?.addEventListener("navigate", (event) => keepHome(event, event.destination.url));
  const { open } = window;
  window.open = (url, ...rest) => (foreign(url) ? {} : open(url, ...rest));
  if (window !== top) return;

  const all = (root) => [...root.querySelectorAll("*")].flatMap((e) => (e.shadowRoot ? [e, ...all(e.shadowRoot)] : e));
  const seen = (e) => e.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const focused = (root = document) => {
    const e = root.activeElement;
    return e?.shadowRoot?.activeElement ? focused(e.shadowRoot) : e;
  };
  const states = ["checked", "expanded", "selected", "pressed", "sort", "valuenow"].map((name) => `aria-${name}`);
  function state() {
    const shown = all(document).filter(seen);
    const roomy = shown.filter((e) => e.getBoundingClientRect().width > 1);
    const own = (e) => [...e.childNodes].map((node) => (node.nodeType === 3 ? node.data.trim() : "")).join("");
    const [focus, style] = [focused(), getComputedStyle];
    return {
      address: location.href.replace(/#$/, ""),
      text: roomy.map(own).filter(Boolean).join("|"),
      values: all(document)
        .filter((e) => e.matches("input:not([type=hidden]),select,textarea"))
        .map((e) => e.value + e.checked)
        .join("|"),
      states: roomy.flatMap((e) => states.map((name) => e.getAttribute(name)).filter((is) => is && is !== "false")).join(),
      scroll: [scrollY, ...shown.map((e) => e.scrollTop + e.scrollLeft).filter(Boolean)].map(Math.round).join(),
      typing: focus?.matches(":read-write,select") ? shown.indexOf(focus) : "",
      focus: all(document).indexOf(focus),
      selection: [focus?.selectionStart, focus?.selectionEnd, getSelection().focusOffset].join(),
      looks: shown
        .map((e) => {
          const { color, backgroundColor, borderColor, transform, opacity, fontWeight, boxShadow } = style(e);
          const drawn = [e.offsetWidth, e.offsetHeight, e.offsetLeft, e.getAttribute("d"), e.currentSrc];
          return [color, backgroundColor, borderColor, transform, opacity, fontWeight, boxShadow, ...drawn];
        })
        .join("|"),
    };
  }

  let pinned, before, touched, invalid;
  for (const kind of ["pointerover", "pointerout", "pointermove", "keydown", "input", "focus"]) {
    addEventListener(kind, () => void (touched || ((touched = true), (before = state()))), true);
  }
  addEventListener("invalid", () => (invalid = true), true);
  const differing = (old, now) => Object.keys(now).filter((key) => old[key] !== now[key]);

  const answers = {
    pin(box) {
      const distance = (e) => {
        const { x, y, width, height } = e.getBoundingClientRect();
        return Math.hypot(x + scrollX - box[0], y + scrollY - box[1], width - box[2], height - box[3]);
      };
      const there = box ? all(document).filter((e) => distance(e) < 2) : [];
      const element = there.findLast((e) => e.matches("input,select,textarea,[contenteditable],[role],a,button,label"));
      pinned = element?.control ?? element ?? there.at(-1);
      const last = before;
      [before, touched, invalid] = [state(), false, false];
      return { found: Boolean(pinned), moving: last ? differing(last, before) : [] };
    },
    judge() {
      if (!before) return { changed: ["address"], replaced: true };
      const [old, now] = [before, state()];
      before = now;
      return {
        changed: differing(old, now),
        touched,
        invalid,
        gone: !pinned?.isConnected,
        value: pinned?.selectedOptions?.[0]?.label ?? pinned?.value ?? pinned?.innerText,
        checked: pinned?.checked ?? pinned?.ariaChecked === "true",
      };
    },
    reach() {
      if (!pinned?.isConnected || pinned.closest(":disabled,[aria-disabled=true],[inert]")) return false;
      pinned.scrollIntoView({ block: "center", behavior: "instant" });
      const { x, y, width, height } = pinned.getBoundingClientRect();
      return pinned.contains(pinned.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
    },
  };
  const line = new EventSource(server);
  addEventListener("pagehide", () => line.close());
  line.onmessage = ({ data }) => {
    const [id, question, argument] = JSON.parse(data);
    void fetch(server, { method: "POST", body: JSON.stringify([id, answers[question](argument)]) });
  };
};
