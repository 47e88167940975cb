"""The host's prompt rate beside bare llama-cpp-2's, a step's time, and the host's peak memory.

usage: model_speed.py
needs: Linux, LOPPER_MODEL, and `cargo build --release -p lopper --example bare_model`
"""

import os
import re
import tempfile
import time
from pathlib import Path
from statistics import median

from baseline_agent import BareModel
from product import Lopper, launched
from site_server import serving

ROUNDS = 3
FILLER = "The quick brown fox jumps over the lazy dog. " * 18
NAMES = ["Home", "Pricing", "Careers", "Blog", "Support", "Press", "Partners", "Status", "Legal", "Contact"]
GOALS = ["What do you charge?", "I need a job", "Read your articles"]


def last_call(lopper: Lopper) -> dict[str, int]:
    call: dict[str, int] = lopper("trace", "show")["steps"][0]["decision"]["calls"][0]
    return call


def main() -> None:
    bare, ours, theirs = BareModel(os.environ["LOPPER_MODEL"]), [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder)) as site,
        launched("chromium") as lopper,
    ):
        Path(folder, "page.html").write_text("".join(f"<p><button>{it}</button>" for it in NAMES))
        lopper.open(f"{site.origin}/page.html")
        template = f"[direct]\n@user\n{{goal}} {FILLER}\n{{elements}}"
        Path(lopper.env["LOPPER_HOME"], "prompts.template").write_text(template)
        for goal in GOALS[:ROUNDS]:
            lopper("step", goal, "--strategy", "direct", seconds=900)
            call = last_call(lopper)
            ours.append(1000 * call["evaluated_tokens"] / call["ms"])
            answer = bare.ask(f"{goal} {FILLER}\n" + "\n".join(NAMES), 1)
            theirs.append(1000 * answer["tokens"] / answer["ms"])
        bare.close()
        for goal in GOALS:
            lopper("step", goal, seconds=900)
            call = last_call(lopper)
            print(f"scoring step: {call['evaluated_tokens']} tokens, {call['ms']} ms")
        started = time.monotonic()
        lopper("step", "Open Careers")
        print(f"step without the model: {time.monotonic() - started:.2f} s")
        status = Path(f"/proc/{lopper('status')['pid']}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 2**20
    print(
        f"host {median(ours):.1f} tokens/s, bare {median(theirs):.1f}; "
        f"ratios {[round(a / b, 2) for a, b in zip(ours, theirs, strict=True)]}; peak {peak:.2f} GiB"
    )


if __name__ == "__main__":
    main()
