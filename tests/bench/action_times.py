"""The time and tokens to act and learn the result: Lopper's one call, and Playwright MCP's action
with a snapshot after it. The tasks and options are those of mcp_peers.py."""

import statistics
import time
from typing import Any

import mcp_peers

ACTIONS = ("browser_click", "browser_type", "browser_select_option")
costs: dict[str, list[tuple[float, int]]] = {"Lopper": [], "Playwright": []}


class Timed(mcp_peers.Driver):
    needs_snapshot = False

    async def call(self, tool: str, arguments: dict[str, Any]) -> bool:
        started, tokens = time.monotonic(), self.tokens
        done = await super().call(tool, arguments)
        if tool in ACTIONS and done:
            if self.needs_snapshot:
                await super().call("browser_snapshot", {})
            costs[type(self).__name__].append((time.monotonic() - started, self.tokens - tokens))
        return done


class Lopper(Timed, mcp_peers.Lopper):
    pass


class Playwright(Timed, mcp_peers.Playwright):
    needs_snapshot = True


if __name__ == "__main__":
    mcp_peers.main(Lopper, Playwright)
    means = []
    for name, actions in costs.items():
        seconds, tokens = zip(*actions, strict=True)
        means.append((statistics.mean(seconds), statistics.mean(tokens)))
        print(
            f"{name}: {len(actions)} actions; mean {means[-1][0]:.2f} s and {means[-1][1]:.0f} tokens; "
            f"median {statistics.median(seconds):.2f} s and {statistics.median(tokens):.0f} tokens"
        )
    time_ratio, token_ratio = (theirs / ours for ours, theirs in zip(*means, strict=True))
    print(f"an action: {time_ratio:.1f}x less time (goal 2), {token_ratio:.1f}x fewer tokens (goal 10)")
