"""The baseline algorithm on MiniWoB++: every control of the HTML in a numbered list, one prompt.

usage: baseline_agent.py [--seeds 1,2] [TASK...]
needs: LOPPER_MODEL, and `cargo build --release -p lopper --example bare_model`
"""

import argparse
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from statistics import median
from typing import Any

from selenium import webdriver
from selenium.common.exceptions import WebDriverException

ROOT = Path(__file__).resolve().parents[2]

from corpus import DOWNLOADS, HERE
from fetch_pages import fetch
from miniwob import EPISODE, MAX_STEPS, WHEEL
from product import BROWSER_ARGS
from site_server import Site, serving

LIST_PAGE = """
const text = (e, most) => e.textContent.trim().replace(/\\s+/g, " ").slice(0, most);
const facts = (e) => [text(e, 100), e.getAttribute("placeholder"), e.getAttribute("href")];
const controls = [...document.querySelectorAll("button, input, select, textarea, a")]
  .filter((e) => facts(e).some(Boolean));
const prose = [...document.querySelectorAll("h1, h2, h3, h4, h5, h6, p, li")]
  .map((e) => text(e, 200)).filter((line) => line.length >= 10).slice(0, 5);
return [controls, controls.map((e) => [e.localName, ...facts(e).filter(Boolean)].join(" ")), prose];
"""


class BareModel:
    """llama-cpp-2 alone, as native-host/examples/bare_model.rs runs it."""

    def __init__(self, model: str) -> None:
        command = [str(ROOT / "target" / "release" / "examples" / "bare_model"), model]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.calls: dict[str, dict[str, Any]] = {}

    def ask(self, prompt: str, most: int) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({"prompt": prompt, "most": most}), file=self.process.stdin, flush=True)
        self.calls[prompt] = json.loads(self.process.stdout.readline())
        return self.calls[prompt]

    def answer(self, prompt: str) -> str:
        """Greedy decoding repeats itself, so a prompt is only ever evaluated once."""
        return str((self.calls.get(prompt) or self.ask(prompt, 16))["text"])

    def close(self) -> None:
        self.process.communicate()


def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    for argument in ["--headless", "--no-sandbox", *BROWSER_ARGS["chromium"]]:
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def prompt_for(goal: str, lines: list[str], prose: list[str]) -> str:
    listing = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
    return (
        f"Goal: {goal}\n\nElements:\n{listing}\n\nText:\n" + "\n".join(prose) + "\n\n"
        'Reply with the number of the element to use, then any text to type in "quotes", '
        "or NOT_FOUND."
    )


def step(browser: webdriver.Chrome, model: BareModel, goal: str) -> bool:
    controls, lines, prose = browser.execute_script(LIST_PAGE)
    answer = model.answer(prompt_for(goal, lines, prose))
    number, typed = re.search(r"\d+", answer), re.search(r'"([^"]+)"', answer)
    if "NOT_FOUND" in answer or not number or not 1 <= int(number[0]) <= len(controls):
        return False
    control = controls[int(number[0]) - 1]
    if typed and control.tag_name in ("input", "textarea", "select"):
        control.send_keys(typed[1])
    else:
        control.click()
    return True


def solved(browser: webdriver.Chrome, model: BareModel, site: Site, task: str, seed: int) -> bool:
    site.reports.clear()
    site.append_script(EPISODE % seed)
    browser.get(f"{site.origin}/miniwob/{task}.html")
    goal = site.await_report(lambda report: report.startswith("task "), seconds=10) or ""
    for _ in range(MAX_STEPS):
        try:
            acted = step(browser, model, goal.removeprefix("task "))
        except WebDriverException:
            break
        if not acted or browser.execute_script("return WOB_DONE_GLOBAL"):
            break
    return site.await_report(lambda report: report.startswith("reward "), 0.5) == "reward 1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="names of the tasks to run")
    parser.add_argument("--seeds", type=lambda text: [*map(int, text.split(","))], default=[1])
    args = parser.parse_args()
    folder = fetch({**WHEEL, "path": "miniwob/html/core/core.js"}, DOWNLOADS).parents[1]
    tasks = args.only or json.loads((HERE / "corpus" / "miniwob-tasks.json").read_text())
    model, results = BareModel(os.environ["LOPPER_MODEL"]), []
    with serving(folder) as site, chromium() as browser:
        for task in tasks:
            for seed in args.seeds:
                results.append(solved(browser, model, site, task, seed))
                print(f"{task} seed {seed}: {'solved' if results[-1] else 'not solved'}", flush=True)
    model.close()
    calls = model.calls.values()
    print(
        f"solved {sum(results)} of {len(results)} episodes: {sum(results) / len(results):.1%}; "
        f"median step {median(call['tokens'] for call in calls):.0f} tokens, "
        f"{median(call['ms'] for call in calls):.0f} ms"
    )


if __name__ == "__main__":
    main()
