"""The same tasks through `lopper mcp` and Playwright's MCP server: tokens and time.

One scripted client drives both and knows only what a server has told it. When the next element is
not among that, it asks for the whole page, or with `--search` first for the matches alone
(`browser_find`, `browser_snapshot {goal}`). Tokens are Qwen's, of arguments and results.
"""

import argparse
import asyncio
import json
import logging
import os
import re
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any

from corpus import DOWNLOADS, HERE, qwen_token_counter
from fetch_pages import fetch
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp_tasks import TASKS, Step, Task
from product import COMMAND, launched
from site_server import Site, serving

PLAYWRIGHT = "@playwright/mcp@0.0.88"
ROLES = "button |textbox |checkbox |radio |tab |combobox |searchbox "
Call = tuple[str, dict[str, Any]]


class Driver:
    ref_key = "ref"
    options_key = "options"
    has_more = False

    def __init__(self, session: ClientSession, count: Callable[[str], int], search: bool) -> None:
        self.session, self.count, self.search = session, count, search
        self.known = ""
        self.tokens = self.calls = 0

    def refs(self, step: Step) -> list[tuple[str, str]]:
        """The ref and the rest of the line of each known control with the step's role."""
        raise NotImplementedError

    def questions(self, step: Step) -> list[Call]:
        raise NotImplementedError

    def is_new_page(self, answer: str) -> bool:
        raise NotImplementedError

    async def call(self, tool: str, arguments: dict[str, Any]) -> bool:
        started = time.monotonic()
        result = await self.session.call_tool(tool, arguments)
        answer = "".join(getattr(block, "text", "") for block in result.content)
        logging.getLogger("calls").info(
            "> %.2f s %s %s\n%s", time.monotonic() - started, tool, arguments, answer
        )
        self.calls += 1
        self.has_more = answer.endswith("browser_more)")
        self.tokens += self.count(tool + json.dumps(arguments)) + self.count(answer)
        self.known = answer if self.is_new_page(answer) else f"{answer}\n{self.known}"
        return not result.is_error

    def recall(self, step: Step) -> str | None:
        if step.verb == "see":
            return step.name if step.name in self.known else None
        named = [(len(name), ref) for ref, name in self.refs(step) if step.name in name]
        return min(named, key=lambda found: found[0])[1] if named else None

    async def find(self, step: Step) -> str:
        questions = self.questions(step)
        while (ref := self.recall(step)) is None:
            if self.has_more:
                questions.insert(0, ("browser_more", {}))
            if not questions:
                raise LookupError(f"{type(self).__name__} never showed {step}")
            await self.call(*questions.pop(0))
        return ref

    async def perform(self, step: Step) -> None:
        calls: dict[str, Call] = {
            "click": ("browser_click", {}),
            "type": ("browser_type", {"text": step.text}),
            "select": ("browser_select_option", {self.options_key: [step.text]}),
            "see": ("", {}),
        }
        tool, arguments = calls[step.verb]
        # A page may have replaced the element since it was shown, which costs a second try.
        for _ in range(2):
            ref = await self.find(step)
            if not tool or await self.call(tool, {self.ref_key: ref, **arguments}):
                return
            self.known = ""
        raise LookupError(f"{type(self).__name__} could not do {step}")


class Lopper(Driver):
    def refs(self, step: Step) -> list[tuple[str, str]]:
        role = f"(?!{ROLES})" if step.role == "link" else f"{step.role} "
        return re.findall(rf"(?:^(?:[+~] )?|\[)(\d+) {role}([^\]\n]*)", self.known, re.MULTILINE)

    def questions(self, step: Step) -> list[Call]:
        search = [("browser_snapshot", {"goal": step.name})] if self.search else []
        return [
            *search,
            ("browser_snapshot", {"all": True}),
            ("browser_wait_for", {"text": step.name, "seconds": 3}),
        ]

    def is_new_page(self, answer: str) -> bool:
        return bool(re.search(r"^address .*\npage: ", answer, re.MULTILINE))


class Playwright(Driver):
    ref_key = "target"
    options_key = "values"
    address = ""

    def refs(self, step: Step) -> list[tuple[str, str]]:
        line = rf"""^\+? *- '?{step.role} "(.*)".*\[ref=(\w+)\]"""
        return [(ref, name) for name, ref in re.findall(line, self.known, re.MULTILINE)]

    def questions(self, step: Step) -> list[Call]:
        search = [("browser_find", {"text": step.name})] if self.search else []
        return [*search, ("browser_snapshot", {}), ("browser_wait_for", {"text": step.name})]

    def is_new_page(self, answer: str) -> bool:
        found = re.search(r"Page URL: ([^#\s]+)", answer)
        before, self.address = self.address, found[1] if found else self.address
        return before != self.address


async def attempt(driver: Driver, site: Site, task: Task) -> tuple[int, int, float]:
    site.reports.clear()
    site.append_script(
        f"const poll = setInterval(() => {{ try {{ if ({task.done})"
        # Playwright would wait five seconds for an answer that the page leaves unread.
        "{ clearInterval(poll); report('done').then(r => r.text()) } } catch {} }, 50)"
    )
    driver.tokens = driver.calls = 0
    driver.known = ""
    started = time.monotonic()
    await driver.call("browser_navigate", {"url": f"{site.origin}/{task.path}"})
    for step in task.steps:
        await driver.perform(step)
    seconds = time.monotonic() - started
    if not site.await_report(lambda report: report == "done"):
        raise LookupError("the page does not show it as done")
    return driver.tokens, driver.calls, seconds


async def compare(servers: dict[type[Driver], StdioServerParameters], site: Site, args: Any) -> None:
    count = qwen_token_counter()
    async with AsyncExitStack() as stack:
        drivers = []
        for kind, server in servers.items():
            streams = await stack.enter_async_context(stdio_client(server))
            session = await stack.enter_async_context(ClientSession(*streams))
            await session.initialize()
            tools = (await session.list_tools()).tools
            described = [[tool.name, tool.description, tool.input_schema] for tool in tools]
            tokens = count(json.dumps(described, separators=(",", ":")))
            print(f"{kind.__name__}: {len(tools)} tools in {tokens} tokens")
            drivers.append(kind(session, count, args.search))
            await drivers[-1].call("browser_navigate", {"url": f"{site.origin}/report"})
        print(f"{'':16}" + " tokens calls seconds |" * 2)
        totals = [[0.0] * 3 for _ in drivers]
        for task in (task for task in TASKS if not args.only or task.name in args.only):
            try:
                rounds = [[await attempt(one, site, task) for one in drivers] for _ in range(args.rounds)]
            except LookupError as error:
                print(f"{task.name:16} FAILED: {error}")
                continue
            rows = [[*map(statistics.median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True)]
            totals = [[a + b for a, b in zip(*pair, strict=True)] for pair in zip(totals, rows, strict=True)]
            show(task.name, rows)
    show("all", totals)
    ours, theirs = totals
    print(
        f"tokens: {theirs[0] / ours[0]:.1f}x fewer (goal 10); time: {theirs[2] / ours[2]:.1f}x less (goal 2)"
    )


def show(name: str, rows: list[list[float]]) -> None:
    print(f"{name:16}" + "".join(f"{t:7.0f}{c:6.0f}{s:8.2f} |" for t, c, s in rows), flush=True)


def main(ours: type[Driver] = Lopper, theirs: type[Driver] = Playwright) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="names of tasks")
    parser.add_argument("--search", action="store_true")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO if args.verbose else logging.WARNING, format="%(message)s")
    for page in json.loads((HERE / "corpus" / "pages.json").read_text()):
        fetch(page, DOWNLOADS)
    flags = ["--headless", "--isolated", "--no-sandbox", "--viewport-size=1280x720"]
    flags.append(f"--executable-path={shutil.which('chromium')}")
    with serving(DOWNLOADS) as site, launched("chromium") as lopper, tempfile.TemporaryDirectory() as scratch:
        quiet = {**os.environ, "DO_NOT_TRACK": "1"}
        servers = {
            ours: StdioServerParameters(command=COMMAND, args=["mcp", "--yes"], env=lopper.env),
            theirs: StdioServerParameters(
                command="npx", args=["--yes", PLAYWRIGHT, *flags], env=quiet, cwd=scratch
            ),
        }
        asyncio.run(compare(servers, site, args))


if __name__ == "__main__":
    main()
