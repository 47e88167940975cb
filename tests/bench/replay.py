"""A replay's time against that of the run it came from, and whether it survives a redesign.

The model is LOPPER_MODEL. It is loaded, and its prompts are cached, before anything is timed.
"""

import os
import statistics
import tempfile
import threading
import time
from collections.abc import Callable

from product import Json, Lopper, launched
from shop import Invoice, Shop, server

GOALS: dict[str, Callable[[list[Invoice]], bool]] = {
    "Close the invoice of Elm Bakery": lambda all: (
        [it.customer for it in all if it.status == "Closed"] == ["Elm Bakery"]
    ),
    'Create a new invoice for the customer "Willow Cafe" with the amount 48.50': lambda all: (
        all[-1] == Invoice("Willow Cafe", "48.50")
    ),
    "Go to the next page, then close the invoice of Rowan Press": lambda all: all[10].status == "Closed",
}
REPLAYS = 5


def timed(lopper: Lopper, *args: str) -> tuple[Json, float]:
    started = time.monotonic()
    return lopper(*args, seconds=900), time.monotonic() - started


def main() -> None:
    shop = Shop()
    listening = server(shop)
    threading.Thread(target=listening.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{listening.server_port}"
    with launched("chromium") as lopper, tempfile.TemporaryDirectory() as folder:
        lopper.open(url)
        lopper("fill-form", "1=ann", "2=correct-horse")
        lopper("click", "3")
        lopper("step", "Add one more bill", seconds=900)
        print(os.environ.get("LOPPER_MODEL", "the default model"))
        for number, (goal, holds) in enumerate(GOALS.items()):
            recipe = f"{folder}/{number}.toml"
            shop.invoices, shop.redesigned = Shop().invoices, False
            _, opening = timed(lopper, "open", url)
            report, running = timed(lopper, "run", goal, "--yes")
            if report["status"] != "done" or not holds(shop.invoices):
                print(f"{goal}: the run did not reach it ({report['status']})")
                continue
            lopper("save", recipe)
            times, survived = [], 0
            for attempt in range(REPLAYS * 2):
                shop.invoices, shop.redesigned = Shop().invoices, attempt >= REPLAYS
                report, seconds = timed(lopper, "replay", recipe)
                times.append(seconds)
                survived += report["status"] == "done" and holds(shop.invoices)
            run, replay = opening + running, statistics.median(times)
            print(f"{goal}: run {run:.1f} s, replay {replay:.2f} s, {run / replay:.0f}x (goal 20);", end=" ")
            print(f"{survived} of {len(times)} replays right, half of them on the redesign")


if __name__ == "__main__":
    main()
