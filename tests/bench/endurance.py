"""Time and memory against page size (`scale`), and over thousands of commands (`soak`). Linux only."""

import argparse
import tempfile
import time
from pathlib import Path

from names import Developer
from product import BROWSER_ARGS, Lopper, launched
from site_server import serving

LARGE = """<!doctype html><script>document.write(Array.from({length: location.search.slice(1) / 3},
  (_, n) => `<p><span>Entry ${n}</span> <a href="#${n}">open ${n}</a></p>`).join(""))</script>"""
BUSY = """<!doctype html><input aria-label="Note"><button id="go">Redraw</button><div id="list"></div><script>
  let round = 0;
  (go.onclick = () => list.innerHTML = Array.from({length: 50},
    (_, n) => `<p>Row ${round++} <button>Open ${n}</button></p>`).join(""))();</script>"""


def host_megabytes(lopper: Lopper) -> float:
    status = Path(f"/proc/{lopper('status')['pid']}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def page_megabytes(developer: Developer) -> float:
    developer("HeapProfiler.collectGarbage")
    heap = developer("Runtime.getHeapUsage")
    return (
        heap["usedSize"] + heap.get("embedderHeapUsedSize", 0) + heap.get("backingStorageSize", 0)
    ) / 2**20


def scale(lopper: Lopper, origin: str, developer: Developer) -> None:
    print("elements  --all s  µs each  screen s  page MB  host MB  last line")
    for elements in [10_000, 30_000, 100_000, 300_000, 450_000]:
        lopper("open", f"{origin}/large.html?{elements}", seconds=120)
        whole, screen = lopper("snapshot", "--all", seconds=120), lopper("snapshot")
        ms, last = whole["stats"]["ms"], whole["text"].rpartition("\n")[2]
        print(
            f"{elements:8} {ms / 1000:8.2f} {ms * 1000 / elements:8.1f} {screen['stats']['ms'] / 1000:9.2f}"
            f" {page_megabytes(developer):8.0f} {host_megabytes(lopper):8.0f}  {last}",
            flush=True,
        )


def soak(lopper: Lopper, origin: str, developer: Developer) -> None:
    lopper.open(f"{origin}/busy.html")
    field, button = (str(node["ref"]) for node in lopper.snapshot()["nodes"][:2])
    started = time.monotonic()
    print("commands  page MB  host MB  seconds")
    for done in range(1, 5001):
        if done % 25 == 0:
            words = ["click", button] if done % 50 else ["fill", field, str(done)]
            assert lopper(*words)["verdict"] == "ok"
        else:
            lopper.snapshot(*["--all"][: done % 2])
        lopper.transcript.clear()
        if done % 1000 == 0 or done == 100:
            memory = f"{page_megabytes(developer):8.1f} {host_megabytes(lopper):8.1f}"
            print(f"{done:8} {memory} {time.monotonic() - started:8.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=["scale", "soak"])
    measure = {"scale": scale, "soak": soak}[parser.parse_args().which]
    BROWSER_ARGS["chromium"].append("--remote-debugging-port=0")
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder)) as site,
        launched("chromium") as lopper,
    ):
        Path(folder, "large.html").write_text(LARGE)
        Path(folder, "busy.html").write_text(BUSY)
        measure(lopper, site.origin, Developer(lopper))


if __name__ == "__main__":
    main()
