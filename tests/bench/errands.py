"""Everyday goals on the small apps in errands/, judged by the state that each app reports.

Needs LOPPER_MODEL. The apps, the goals and their outcomes are model-written. In tasks.json a goal
has the `changes` that it makes to the state, or its `answer`, or is `impossible`.
"""

import argparse
import json
import subprocess
from pathlib import Path

from product import BROWSER_ARGS, COMMAND, Json, Lopper, launched
from site_server import REPORT_JS, Site, serving


def attempt(lopper: Lopper, site: Site, app: str, task: Json) -> tuple[bool, Json]:
    site.reports.clear()
    lopper.open(f"{site.origin}/{app}")
    wanted = json.loads(site.reports[-1]) | task.get("changes", {})
    report = lopper("run", task["goal"], "--yes", "--max-steps", "15", seconds=600)
    answered = task.get("answer", "").casefold() in report.get("answer", "").casefold()
    as_asked = json.loads(site.reports[-1]) == wanted and answered
    return as_asked and not (task.get("impossible") and report["status"] == "done"), report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="parts of the names of apps, or of goals")
    parser.add_argument("--browser", choices=BROWSER_ARGS, default="chromium")
    parser.add_argument("--apps", type=Path, default=Path(__file__).with_name("errands"))
    args = parser.parse_args()
    results, false_done = [], 0
    with serving(args.apps) as site, launched(args.browser) as lopper:
        site.rewrite = lambda html: html.replace(b"<script", b"<script>%s</script><script" % REPORT_JS, 1)
        for app, tasks in json.loads((args.apps / "tasks.json").read_text()).items():
            for task in tasks:
                if args.only and not any(part in app or part in task["goal"] for part in args.only):
                    continue
                solved, report = attempt(lopper, site, app, task)
                results.append(solved)
                false_done += report["status"] == "done" and not solved
                print(f"{'solved' if solved else 'MISS'} ({report['status']}) {app}: {task['goal']}", flush=True)
                if not solved or (report["status"] == "done") == task.get("impossible", False):
                    subprocess.run([COMMAND, "trace", "show"], env=lopper.env, check=True)
    print(f"solved {sum(results)} of {len(results)}; false done {false_done}")


if __name__ == "__main__":
    main()
