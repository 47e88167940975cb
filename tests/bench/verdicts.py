"""Seeded random actions on the real pages and the widget libraries, judged by a witness in the page.

An `ok` is false if the witness finds the value or state other than asked, or nothing different at
all. Another verdict is false if it finds the value as asked, a change of text, values, states or
address, or, for `failed`, an element that a click could have reached.
"""

import itertools
import json
import queue
import random
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import widgets
from corpus import DOWNLOADS, arguments, load_pages
from fetch_pages import package_dir
from product import Json, Lopper, launched
from site_server import serving

ACTIONS_ON_A_PAGE = 10
MOST_ELEMENTS = 6000
AFTERMATH_SECONDS = 0.15
CONTENT = {"address", "text", "values", "states"}
TEXTS = ["harbour", "42", "ann@example.com", "Zoë Åberg", "2031-04-09"]
KEYS = ["Enter", "Tab", "Escape", "ArrowDown", "Space"]


class Witness(ThreadingHTTPServer):
    """Puts questions to action_witness.js over an event stream, and takes its answers."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Line)
        self.lines: list[Any] = []
        self.answers: queue.Queue[list[Any]] = queue.Queue()
        self.numbers = itertools.count()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def ask(self, question: str, argument: Any = None) -> Any:
        """None if no page answers."""
        number, asked = next(self.numbers), None
        deadline = time.monotonic() + 4
        while time.monotonic() < deadline:
            if self.lines and self.lines[-1] is not asked:
                asked = self.lines[-1]
                asked.put(f"data: {json.dumps([number, question, argument])}\n\n".encode())
            try:
                answered, answer = self.answers.get(timeout=0.05)
            except queue.Empty:
                continue
            if answered == number:
                return answer
        return None

    def handle_error(self, request: object, client_address: object) -> None:
        """A page that is left drops its stream."""


class _Line(BaseHTTPRequestHandler):
    server: Witness

    def do_GET(self) -> None:
        self._begin("text/event-stream")
        questions: queue.Queue[bytes] = queue.Queue()
        self.server.lines.append(questions)
        while True:
            self.wfile.write(questions.get())

    def do_POST(self) -> None:
        self.server.answers.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._begin("text/plain")

    def _begin(self, content_type: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Access-Control-Allow-Origin", "*")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def stays_home(node: Json) -> bool:
    """Links to other hosts, and to files that would be saved, are left alone."""
    url = urlsplit(node.get("url", ""))
    is_page = Path(url.path).suffix in ("", ".html", ".htm")
    return url.scheme in ("", "http") and url.hostname in (None, "127.0.0.1") and is_page


def choose(dice: random.Random, nodes: list[Json]) -> tuple[list[str], Json]:
    """First a role and then a control, so that links do not crowd out the rest."""
    controls = [node for node in nodes if "ref" in node and stays_home(node)]
    if not controls or dice.random() < 0.05:
        return ["scroll", dice.choice(["up", "down"])], {}
    role = dice.choice(sorted({node["role"] for node in controls}))
    node = dice.choice([node for node in controls if node["role"] == role])
    ref, throw = str(node["ref"]), dice.random()
    if throw < 0.07:
        return ["hover", ref], node
    if throw < 0.17:
        return ["press", dice.choice(KEYS), ref], node
    if throw < 0.8 and node.get("options"):
        return ["select", ref, dice.choice(node["options"])], node
    if throw < 0.8 and role in ("textbox", "searchbox", "spinbutton"):
        return ["fill", ref, dice.choice(TEXTS)], node
    if throw < 0.8 and role in ("checkbox", "radio", "switch"):
        return ["check" if role == "radio" else dice.choice(["check", "uncheck"]), ref], node
    return ["click", ref], node


def appraise(words: list[str], result: Json, account: Json, moving: set[str], witness: Witness) -> str:
    """`right`, `false ok`, `false alarm`, or `unjudged` where the witness cannot tell."""
    verdict, changed = result.get("verdict", "failed"), set(account["changed"])
    if account.get("replaced"):
        return "right" if verdict == "ok" else "false alarm"
    if words[0] in ("fill", "select", "check", "uncheck") and not account["gone"]:
        if len(words) == 2:
            as_asked = account["checked"] == (words[0] == "check")
        else:
            as_asked = str(account.get("value")).split() == words[2].split()
        if verdict == "ok":
            return "right" if as_asked else "false ok"
        return "false alarm" if as_asked and changed & CONTENT - moving else "right"
    if verdict == "failed":
        unreachable = account["invalid"] or account["touched"] or not witness.ask("reach")
        return "right" if unreachable or words[0] == "press" else "false alarm"
    if words[0] != "press":
        changed -= {"focus", "selection"}
    if verdict == "ok":
        if changed - moving:
            return "right"
        in_page = not any(word in result.get("changes", "") for word in ("alert ", "new tab", "download "))
        return "false ok" if in_page and not changed else "unjudged"
    if (changed - moving) & (CONTENT | ({"scroll"} if words[0] == "scroll" else set())):
        return "false alarm"
    return "right"


def visit(lopper: Lopper, witness: Witness, url: str, dice: random.Random, tally: Counter[str]) -> None:
    home = lopper("open", url).get("tab")
    for _ in range(ACTIONS_ON_A_PAGE):
        snapshot = lopper("snapshot", "--all", "--urls")
        if "nodes" not in snapshot or snapshot["stats"]["elements"] > MOST_ELEMENTS:
            return
        words, node = choose(dice, snapshot["nodes"])
        pinned = witness.ask("pin", node.get("box"))
        if pinned is None:
            return
        if node and not pinned["found"]:
            continue
        result = lopper(*words, seconds=60)
        time.sleep(AFTERMATH_SECONDS)
        account = witness.ask("judge")
        finding = appraise(words, result, account, set(pinned["moving"]), witness) if account else "unjudged"
        tally.update([finding, result.get("verdict", "failed"), "actions"])
        if finding.startswith("false"):
            print(f"{finding}: {snapshot['url']} {words} {node} {result} {account}"[:1200], flush=True)
        if result.get("tab", home) != home:
            lopper("close-tab")
            return


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--actions", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    paths = [f"{package_dir(page)}/{page['path']}{page.get('query', '')}" for page in load_pages(args)]
    index = widgets.install(DOWNLOADS)
    paths += [f"{index}?{name}" for name in widgets.NAMES if not args.only or name in args.only]
    tally: Counter[str] = Counter()
    witness = Witness()
    script = (Path(__file__).parent / "action_witness.js").read_text()
    with serving(DOWNLOADS) as site, launched(args.browser) as lopper:
        site.append_script(f"{script}witnessActions('http://127.0.0.1:{witness.server_port}/')")
        for turn, path in enumerate(itertools.cycle(paths)):
            if tally["actions"] >= args.actions:
                break
            visit(lopper, witness, f"{site.origin}/{path}", random.Random(f"{args.seed} {turn}"), tally)
            if turn % len(paths) == len(paths) - 1:
                print(dict(tally), flush=True)
    alarms = 100 * tally["false alarm"] / tally["actions"]
    print(dict(tally))
    print(f"{tally['false ok']} false ok (goal 0), {alarms:.1f}% false no_effect or failed (goal under 1%)")
    return 0 if not tally["false ok"] and alarms < 1 else 1


if __name__ == "__main__":
    sys.exit(main())
