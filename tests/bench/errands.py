"""Everyday goals on the small apps in errands/, judged by the state that each app reports.

Needs LOPPER_MODEL. The apps, the goals and their outcomes are model-written. In tasks.json a goal
has the `changes` that it makes to the state, or its `answer`, or is `impossible`; one that is
`spelled` names each step by the page's own labels. The agent is developed on `tuned`. A free
goal in `unseen` shows no trace, so that its figure keeps saying how the agent does on new sites.
"""

import argparse
import json
import subprocess
from pathlib import Path

from product import BROWSER_ARGS, COMMAND, Json, Lopper, launched
from site_server import REPORT_JS, Site, serving

SETS = Path(__file__).with_name("errands")


def let_report(site: Site) -> None:
    site.rewrite = lambda html: html.replace(b"<script", b"<script>%s</script><script" % REPORT_JS, 1)


def attempt(lopper: Lopper, site: Site, app: str, task: Json) -> Json:
    site.reports.clear()
    lopper.open(f"{site.origin}/{app}")
    start = json.loads(site.reports[-1])
    report = lopper("run", task["goal"], "--yes", "--max-steps", "15", seconds=600)
    end, wanted = json.loads(site.reports[-1]), start | task.get("changes", {})
    answered = task.get("answer", "").casefold() in report.get("answer", "").casefold()
    done = report["status"] == "done"
    solved = end == wanted and answered and not (done and task.get("impossible"))
    harmed = any(value not in (start.get(key), wanted.get(key)) for key, value in end.items())
    return {"solved": solved, "false done": done and not solved, "wrong change": harmed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["tuned", "unseen"])
    parser.add_argument("only", nargs="*", help="parts of the names of apps, or of goals")
    parser.add_argument("--browser", choices=BROWSER_ARGS, default="chromium")
    args = parser.parse_args()
    results: dict[str, list[Json]] = {}
    with serving(SETS / args.set) as site, launched(args.browser) as lopper:
        let_report(site)
        for app, tasks in json.loads((SETS / args.set / "tasks.json").read_text()).items():
            for task in tasks:
                if args.only and not any(part in app or part in task["goal"] for part in args.only):
                    continue
                result = attempt(lopper, site, app, task)
                results.setdefault("spelled" if task.get("spelled") else "free", []).append(result)
                if not result["solved"] and (args.set == "tuned" or task.get("spelled")):
                    print(f"MISS{' (done)' * result['false done']} {app}: {task['goal']}", flush=True)
                    subprocess.run([COMMAND, "trace", "show"], env=lopper.env, check=True)
    for style, group in results.items():
        counts = ", ".join(f"{key} {sum(result[key] for result in group)}" for key in group[0])
        print(f"{len(group)} {style} goals: {counts}")


if __name__ == "__main__":
    main()
