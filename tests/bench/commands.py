"""Milliseconds for each command, first and repeated, through the CLI and MCP, on two pages that no
other suite uses."""

import asyncio
import subprocess
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median

from corpus import DOWNLOADS, arguments, load_pages
from fetch_pages import package_dir
from mcp import ClientSession, StdioServerParameters, stdio_client
from product import COMMAND, Json, Lopper, launched
from site_server import serving

# Each page lies beside one of the corpus, and has a text field.
PAGES = {"small": ("lte-projects", "invoice.html"), "large": ("py-article", "../library/stdtypes.html")}
ROUNDS = 4
Step = tuple[list[str], str, Json]


def steps(url: str, field: int, round_: int) -> dict[str, Step]:
    """Each command as words for the CLI, and as a tool with its arguments."""
    goal, text = "download the document", f"text {round_}"
    return {
        "snapshot": (["snapshot"], "browser_snapshot", {}),
        "snapshot --all": (["snapshot", "--all"], "browser_snapshot", {"all": True}),
        "snapshot --goal": (["snapshot", "--goal", goal], "browser_snapshot", {"goal": goal}),
        "read": (["read"], "browser_read", {}),
        "table": (["table"], "browser_table", {}),
        "tabs": (["tabs"], "browser_tabs", {"action": "list"}),
        "fill": (["fill", str(field), text], "browser_type", {"ref": field, "text": text}),
        "press": (["press", "Backspace"], "browser_press_key", {"key": "Backspace"}),
        "scroll": (["scroll", "down"], "browser_scroll", {"direction": "down"}),
        "open": (["open", url], "browser_navigate", {"url": url}),
    }


async def time_all(
    lopper: Lopper, url: str, perform: Callable[[Step], Awaitable[object]]
) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    await perform(steps(url, 0, 0)["open"])
    field = next(node["ref"] for node in lopper.snapshot()["nodes"] if node["role"].endswith("box"))
    for name in steps(url, field, 0):
        for round_ in range(ROUNDS):
            started = time.perf_counter()
            await perform(steps(url, field, round_)[name])
            times.setdefault(name, []).append((time.perf_counter() - started) * 1000)
    return times


async def measure(lopper: Lopper, urls: dict[str, str]) -> dict[str, dict[str, list[float]]]:
    async def by_cli(step: Step) -> object:
        words = [COMMAND, *step[0]]
        return await asyncio.to_thread(subprocess.run, words, env=lopper.env, capture_output=True)

    columns = {}
    server = StdioServerParameters(command=COMMAND, args=["mcp", "--yes"], env=lopper.env)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        for size, url in urls.items():
            columns[f"{size}, CLI"] = await time_all(lopper, url, by_cli)
            columns[f"{size}, MCP"] = await time_all(lopper, url, lambda step: session.call_tool(*step[1:]))
    return columns


def main() -> None:
    args = arguments(__doc__).parse_args()
    corpus = {page["name"]: page for page in load_pages(args)}
    with serving(DOWNLOADS) as site, launched(args.browser) as lopper:
        urls = {
            size: f"{site.origin}/{package_dir(corpus[name])}/{Path(corpus[name]['path']).parent}/{path}"
            for size, (name, path) in PAGES.items()
        }
        columns = asyncio.run(measure(lopper, urls))
        print(f"The large page has {lopper.snapshot()['stats']['elements']} elements.")
    print("| command |", " | ".join(columns), "|")
    for name in steps("", 0, 0):
        cells = (f"{times[name][0]:.0f} / {median(times[name][1:]):.0f}" for times in columns.values())
        print(f"| `{name}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
