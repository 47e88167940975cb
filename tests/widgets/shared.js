export const towns = ["Bergen", "Bodø", "Oslo", "Oslo Airport", "Tromsø"];

/** Tells the test server a library's own state. */
export function tell(name, value) {
  window.report(`${name}=${value}`);
}

/** A new element at the end of the page. */
export function place(html = "") {
  const element = document.body.appendChild(document.createElement("div"));
  element.innerHTML = html;
  return element;
}
