"""Lopper's names for controls against those that Chromium computes, on the real pages."""

import json
import sys
import unicodedata
import urllib.request
from pathlib import Path

import websocket
from corpus import DOWNLOADS, arguments, load_pages, visit
from product import BROWSER_ARGS, Json, Lopper, launched
from site_server import serving

ROLES = {"link", "button", "textbox", "searchbox", "combobox", "listbox", "checkbox", "radio", "switch"}
ROLES |= {"tab", "menuitem", "option", "slider", "spinbutton", "treeitem", "DisclosureTriangle"}
MOST_PER_PAGE = 400
GOAL = 0.97


class Developer:
    """The developer protocol of the browser's first page."""

    def __init__(self, lopper: Lopper) -> None:
        port = next(Path(lopper.env["LOPPER_HOME"]).rglob("DevToolsActivePort")).read_text().split()[0]
        targets = json.load(urllib.request.urlopen(f"http://127.0.0.1:{port}/json"))
        address = next(target for target in targets if target["type"] == "page")["webSocketDebuggerUrl"]
        self.line = websocket.create_connection(address, suppress_origin=True, skip_utf8_validation=True)

    def __call__(self, method: str, **params: object) -> Json:
        self.line.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (answer := json.loads(self.line.recv())).get("id") != 1:
            pass
        return answer.get("result", {})


def plain(name: str) -> str:
    """Without icon-font glyphs and invisible characters, which Lopper drops, and case, which CSS sets."""
    return " ".join(
        "".join(c for c in name if unicodedata.category(c) not in ("Co", "Cf")).casefold().split()
    )


def compare(lopper: Lopper, developer: Developer) -> list[tuple[str, str]]:
    """Chromium's name and Lopper's for each named control that both have at one place."""
    ours = {tuple(node["box"]): node["name"] for node in lopper.snapshot("--all")["nodes"] if "ref" in node}
    tree = developer("Accessibility.getFullAXTree")["nodes"]
    named = [n for n in tree if n["role"]["value"] in ROLES and plain(n.get("name", {}).get("value", ""))]
    pairs = []
    for node in named[:MOST_PER_PAGE]:
        model = developer("DOM.getBoxModel", backendNodeId=node["backendDOMNodeId"]).get("model")
        left, top, right, _, _, bottom, *_ = model["border"] if model else [-9] * 8
        box = (left, top, right - left, bottom - top)
        near = [
            name for at, name in ours.items() if all(abs(a - b) <= 1 for a, b in zip(at, box, strict=True))
        ]
        pairs += [(plain(node["name"]["value"]), plain(name)) for name in near[:1]]
    return pairs


def main() -> int:
    pages, pairs = load_pages(arguments(__doc__).parse_args()), []
    BROWSER_ARGS["chromium"].append("--remote-debugging-port=0")
    with serving(DOWNLOADS) as site, launched("chromium") as lopper:
        developer = Developer(lopper)
        for page in pages:
            visit(lopper, site, page, [])
            found = compare(lopper, developer)
            differing = [pair for pair in found if pair[0] != pair[1]]
            print(
                f"{page['name']:18} {len(found) - len(differing)} of {len(found)} {differing[:4]}", flush=True
            )
            pairs += found
    share = sum(theirs == ours for theirs, ours in pairs) / len(pairs)
    print(f"{share:.1%} of {len(pairs)} names agree")
    return 0 if share >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
