#!/usr/bin/env python3
"""How soon the toolbar's popup paints, and how it keeps up on the 35,000-element page."""

import time
from statistics import median

from corpus import DOWNLOADS, arguments, load_pages, package_dir
from popup_driver import Popup, attached
from site_server import serving

OPENINGS = 11
FIRST_PAINT = 'performance.getEntriesByName("first-contentful-paint")[0]?.startTime'
# Does something, and answers with the milliseconds until the list has changed and been painted.
TIMED = """new Promise((resolve) => {
    const [started, $] = [performance.now(), (id) => document.getElementById(id)];
    const put = (id, value) => (($(id).value = value), $(id).dispatchEvent(new Event("input")));
    const painted = () => requestAnimationFrame(() => resolve(performance.now() - started));
    new MutationObserver(painted).observe($("lines"), { childList: true, subtree: true });
    %s;
})"""
CHANGES = {
    "read the page": '$("tab-page").click()',
    "list all of it": '$("scope-all").click()',
    "scroll": '$("lines").scrollTop += 100000',
    "search": 'put("search", "zip")',
    "clear the search": 'put("search", "")',
    "show as JSON": '$("format-json").click()',
    "move the budget": 'put("budget", 7)',
    "rank for a goal": 'put("rank-goal", "how do I read a zip file")',
    "type on": 'put("rank-goal", "how do I read a zip file fast")',
}


def first_paint(popup: Popup) -> float:
    popup.open_from_toolbar()
    painted = popup.until(lambda: popup.in_surface("#toolbar", FIRST_PAINT))
    popup.in_surface("#toolbar", "setTimeout(() => close())")
    time.sleep(0.5)
    return painted


def main() -> None:
    args = arguments(__doc__).parse_args()
    args.only = args.only or ["py-index"]
    page = load_pages(args)[0]
    with attached(args.browser) as (lopper, popup), serving(DOWNLOADS) as site:
        lopper("open", f"{site.origin}/{package_dir(page)}/{page['path']}", seconds=120)
        popup.open()
        paints = [first_paint(popup) for _ in range(OPENINGS)]
        print(f"{'first paint':18} {median(paints):6.0f} ms, at most {max(paints):.0f}")
        for name, change in CHANGES.items():
            print(f"{name:18} {popup.call(TIMED % change):6.0f} ms", flush=True)
            time.sleep(0.5)


if __name__ == "__main__":
    main()
