"""Record one-step goals on the real pages as cases for `lopper eval`.

usage: record_steps.py FOLDER, then `lopper eval FOLDER`
The goals are those of the acceptance suite and of steps.json, all model-labelled. In steps.json a
goal is [text, a pattern for the right control's name, what to type]; with text alone, the page
cannot serve it. LOPPER_MODEL must name some GGUF, which is not run.
"""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from corpus import DOWNLOADS, HERE, offers, visit
from fetch_pages import fetch
from product import Lopper, launched
from site_server import serving

Json = dict[str, Any]
NO_CONTROLS = (None, "text", "heading", "code", "strong", "emphasis", "img", "graphic", "iframe")


def record(lopper: Lopper, file: Path) -> dict[int, Json]:
    """Stores the page as a step sees it, and returns its controls by index."""
    lopper("step", 'Click "no such control"', seconds=120)
    trace = max((Path(lopper.env["LOPPER_HOME"]) / "traces").iterdir())
    shutil.copy(trace / "page-0.json", file)
    nodes = json.loads(file.read_text())["nodes"]
    return {at: node for at, node in enumerate(nodes) if node.get("role") not in NO_CONTROLS}


def case(goal: str, file: Path, right: list[int], text: str | None) -> str:
    fields = {"version": 1, "goal": goal, "single": True, "right": right, "page_file": file.name}
    return json.dumps(fields | ({"text": text} if text else {}), ensure_ascii=False) + "\n"


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    pages = {page["name"]: page for page in json.loads((HERE / "corpus/pages.json").read_text())}
    goals = json.loads((HERE / "corpus/goals.json").read_text())
    own = json.loads(Path(__file__).with_name("steps.json").read_text())
    for name in own.keys() - pages.keys():
        sibling, path = name.split(":")
        pages[name] = {**pages[sibling], "path": path, "replace": []}
    suite, ours = [], []
    with serving(DOWNLOADS) as site, launched("chromium") as lopper:
        for name, page in pages.items():
            fetch(page, DOWNLOADS)
            listed = [goal for goal in goals if goal["page"] == name]
            truth = visit(lopper, site, page, [goal["selector"] for goal in listed])
            file = folder / (re.sub(r"\W+", "-", name) + ".json")
            controls = record(lopper, file)
            for goal, boxes in zip(listed, truth["targets"], strict=True):
                right = [at for at, node in controls.items() if offers({"nodes": [node | {"ref": 0}]}, boxes)]
                suite.append(case(goal["goal"], file, right or [0], goal.get("text")))
            for goal, *rest in own.get(name, []):
                pattern, text = [*rest, None, None][:2]
                right = [at for at, it in controls.items() if pattern and re.search(pattern, it["name"])]
                if pattern and not right:
                    print(f"{name}: no control matches {pattern!r}", file=sys.stderr)
                else:
                    ours.append(case(goal, file, right, text))
    (folder / "suite.jsonl").write_text("".join(suite))
    (folder / "own.jsonl").write_text("".join(ours))


if __name__ == "__main__":
    main()
