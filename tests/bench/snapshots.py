"""Snapshot size and time on the real pages: Lopper and its peers, interleaved in one run.

Lopper and agent-browser are timed as whole commands, the MCP servers by a tool call, page-agent and
the baseline algorithm from inside the page, which leaves out their transport.
"""

import asyncio
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import geometric_mean, median

from baseline_agent import LIST_PAGE, prompt_for
from corpus import DOWNLOADS, arguments, load_pages, qwen_token_counter
from fetch_pages import package_dir
from mcp import ClientSession, StdioServerParameters, stdio_client
from product import COMMAND, Lopper, launched
from site_server import LOOPBACK_ONLY, Site, serving

PEERS = ["agent-browser@0.41.2", "@playwright/mcp@0.0.88", "page-agent@1.12.4"]
MODULES = DOWNLOADS / "peers" / "node_modules"
QUIET = {"DO_NOT_TRACK": "1", "AGENT_BROWSER_NO_VERSION_CHECK": "1"}
OFFLINE = "--disable-background-networking,--disable-component-update,--no-sandbox"
PAGE_AGENT = """
const { PageController } = await import("/peers/node_modules/@page-agent/page-controller/dist/lib/page-controller.js");
window.controller ??= new PageController({ viewportExpansion: 0, enableMask: false });
const started = performance.now(), state = await controller.getBrowserState();
return [[state.header, state.content, state.footer].join("\\n"), performance.now() - started];"""
BASELINE = f"""
const started = performance.now(), [, ...listed] = (() => {{ {LIST_PAGE} }})();
return [listed, performance.now() - started];"""

Taken = tuple[str, float]
Results = dict[str, dict[str, tuple[int, float, float]]]


def command(words: list[str], env: dict[str, str]) -> Taken:
    started = time.perf_counter()
    done = subprocess.run(words, env=env, capture_output=True, text=True, check=True)
    return done.stdout, (time.perf_counter() - started) * 1000


class Contest:
    def __init__(self, lopper: Lopper, own: ClientSession, playwright: ClientSession) -> None:
        self.lopper, self.own, self.playwright = lopper, own, playwright
        chromium = {"AGENT_BROWSER_EXECUTABLE_PATH": shutil.which("chromium") or ""}
        self.env = {**os.environ, **QUIET, **chromium, "AGENT_BROWSER_SESSION": f"bench{os.getpid()}"}

    def agent_browser(self, *words: str) -> Taken:
        machine = "arm64" if platform.machine() in ("arm64", "aarch64") else "x64"
        program = MODULES / "agent-browser" / "bin" / f"agent-browser-{sys.platform}-{machine}"
        program.chmod(0o755)
        return command([str(program), "--args", OFFLINE, *words], self.env)

    async def tool(self, name: str, **given: str) -> Taken:
        started = time.perf_counter()
        result = await self.playwright.call_tool(name, given)
        text = "".join(getattr(block, "text", "") for block in result.content)
        return text, (time.perf_counter() - started) * 1000

    async def over_mcp(self) -> Taken:
        started = time.perf_counter()
        result, text = await self.own.call_tool("browser_snapshot", {"all": True}), ""
        while (text := text + getattr(result.content[0], "text", "")).endswith("browser_more)"):
            result = await self.own.call_tool("browser_more", {})
        return text, (time.perf_counter() - started) * 1000

    async def in_page(self, body: str) -> Taken:
        answer, _ = await self.tool("browser_evaluate", function=f"async () => {{ {body} }}")
        (listed, ms), _ = json.JSONDecoder().raw_decode(answer[answer.index("[") :])
        # A page's clock ticks in tenths of a millisecond, and a mean of ratios cannot take a zero.
        return listed if isinstance(listed, str) else prompt_for("", *listed), max(ms, 0.1)

    def takers(self, peers: bool) -> dict[str, Callable[[], Awaitable[Taken]]]:
        def ours(*words: str) -> Awaitable[Taken]:
            return asyncio.to_thread(command, [COMMAND, "snapshot", *words], self.lopper.env)

        own: dict[str, Callable[[], Awaitable[Taken]]] = {
            "Lopper screen": ours,
            "Lopper --all": lambda: ours("--all"),
            "Lopper MCP, all": self.over_mcp,
        }
        others: dict[str, Callable[[], Awaitable[Taken]]] = {
            "agent-browser": lambda: asyncio.to_thread(self.agent_browser, "snapshot"),
            "Playwright MCP": lambda: self.tool("browser_snapshot"),
            "baseline": lambda: self.in_page(BASELINE),
            "page-agent screen": lambda: self.in_page(PAGE_AGENT),
        }
        return {**own, **(others if peers else {})}

    async def on_page(self, url: str, rounds: int, peers: bool) -> dict[str, list[Taken]]:
        self.lopper.open(url)
        if peers:
            self.agent_browser("open", url)
            await self.tool("browser_navigate", url=url)
        await asyncio.sleep(3 if "?" in url else 1)
        taken: dict[str, list[Taken]] = {}
        for _ in range(rounds):
            for name, take in self.takers(peers).items():
                taken.setdefault(name, []).append(await take())
        return taken


async def measure(lopper: Lopper, site: Site, pages: list[dict], peers: bool) -> Results:
    count, results = qwen_token_counter(), Results()
    flags = ["--headless", "--isolated", "--no-sandbox", "--viewport-size=1280x720"]
    flags += [f"--executable-path={shutil.which('chromium')}"]
    with tempfile.TemporaryDirectory() as scratch:
        program = str(MODULES / "@playwright" / "mcp" / "cli.js")
        env = {**os.environ, **QUIET}
        server = StdioServerParameters(command="node", args=[program, *flags], env=env, cwd=scratch)
        ours = StdioServerParameters(command=COMMAND, args=["mcp"], env=lopper.env)
        async with (
            stdio_client(server) as streams,
            ClientSession(*streams) as playwright,
            stdio_client(ours) as own_streams,
            ClientSession(*own_streams) as own,
        ):
            await playwright.initialize()
            await own.initialize()
            contest = Contest(lopper, own, playwright)
            try:
                for page in pages:
                    url = f"{site.origin}/{package_dir(page)}/{page['path']}{page.get('query', '')}"
                    taken = await contest.on_page(url, 3 if page["kind"] == "huge" else 7, peers)
                    row = results[page["name"]] = {
                        name: (count(runs[0][0]), runs[0][1], median(ms for _, ms in runs[1:]))
                        for name, runs in taken.items()
                    }
                    cells = (f"{tokens:7} {first:5.0f} {ms:5.0f}" for tokens, first, ms in row.values())
                    print(f"{page['name']:18}", " |".join(cells), flush=True)
            finally:
                if peers:
                    contest.agent_browser("close")
    return results


def summary(rows: list[dict[str, tuple[int, float, float]]]) -> dict[str, list[float]]:
    return {name: [*map(geometric_mean, zip(*(row[name] for row in rows), strict=True))] for name in rows[0]}


def chart(means: dict[str, list[float]]) -> str:
    """Two bar charts side by side, as SVG."""
    height = 60 + 30 * len(means)
    parts = [f'<rect width="860" height="{height}" rx="8" fill="#fff"/>']
    order = sorted(means, key=lambda name: means[name][0])
    for left, column, title in [(170, 0, "Qwen tokens"), (520, 2, "Milliseconds")]:
        most = max(values[column] for values in means.values())
        parts.append(f'<text x="{left}" y="28" font-weight="bold">{title}</text>')
        for place, name in enumerate(order):
            value, top = means[name][column], 44 + 30 * place
            width, fill = 270 * value / most, "#1f7a4d" if name.startswith("Lopper") else "#aab2ad"
            parts.append(f'<rect x="{left}" y="{top}" width="{width:.0f}" height="20" fill="{fill}"/>')
            parts.append(f'<text x="{left + width + 6:.0f}" y="{top + 15}">{value:,.0f}</text>')
    parts += [
        f'<text x="160" y="{59 + 30 * at}" text-anchor="end">{name}</text>' for at, name in enumerate(order)
    ]
    frame = f'viewBox="0 0 860 {height}" font-family="sans-serif" font-size="14" fill="#222"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>\n' + "\n".join(parts) + "\n</svg>\n"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--alone", action="store_true", help="Lopper only")
    parser.add_argument("--translated", action="store_true", help="forbid WASM, as a strict policy does")
    parser.add_argument("--chart", type=Path, help="write an SVG of the ordinary pages here")
    args = parser.parse_args()
    pages = load_pages(args)
    install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(MODULES.parent), *PEERS]
    subprocess.run(install, check=True)
    with serving(DOWNLOADS) as site, launched(args.browser) as lopper:
        if args.translated:
            site.headers = {"Content-Security-Policy": LOOPBACK_ONLY.replace(" 'unsafe-eval'", "")}
        print("For each tool: tokens, then milliseconds the first time and repeated")
        results = asyncio.run(measure(lopper, site, pages, not args.alone))
    for title, huge in [("ordinary pages, geometric mean", False), ("huge page", True)]:
        rows = [results[page["name"]] for page in pages if (page["kind"] == "huge") == huge]
        if rows:
            print(title)
            for name, (tokens, first, repeated) in summary(rows).items():
                print(f"  {name:18} {tokens:9,.0f} tokens {first:8.1f} ms first {repeated:8.1f} ms repeated")
            if args.chart and not huge:
                args.chart.write_text(chart(summary(rows)))


if __name__ == "__main__":
    main()
