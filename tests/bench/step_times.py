"""A step's time beside the baseline algorithm's, with the same model on the same real pages.

Lopper takes each of a page's goals. The baseline's time is nearly all in reading the page, so it
takes only the first. Needs LOPPER_MODEL, and `cargo build --release -p lopper --example bare_model`.
"""

import json
import os
from statistics import median

from baseline_agent import LIST_PAGE, BareModel, chromium, prompt_for
from corpus import DOWNLOADS, arguments, load_pages
from fetch_pages import package_dir
from product import launched
from site_server import serving


def main() -> None:
    args = arguments(__doc__).parse_args()
    goals = json.loads((args.corpus / "goals.json").read_text())
    bare, ours, theirs = BareModel(os.environ["LOPPER_MODEL"]), [], []
    with serving(DOWNLOADS) as site, launched(args.browser) as lopper, chromium() as browser:
        for page in load_pages(args):
            url = f"{site.origin}/{package_dir(page)}/{page['path']}{page.get('query', '')}"
            asked = [goal["goal"] for goal in goals if goal["page"] == page["name"]]
            browser.get(url)
            theirs.append(bare.ask(prompt_for(asked[0], *browser.execute_script(LIST_PAGE)[1:]), 4))
            for goal in asked:
                lopper.open(url)
                ours += lopper("step", goal, "--yes", seconds=300).get("steps", [])
    bare.close()
    judged = [step for step in ours if step["evaluated_tokens"]]
    for name, steps, tokens in [
        ("baseline", theirs, "tokens"),
        ("Lopper", ours, "evaluated_tokens"),
        ("Lopper, where it asks the model", judged, "evaluated_tokens"),
    ]:
        cost = f"{median(it[tokens] for it in steps):.0f} tokens, {median(it['ms'] for it in steps):.0f} ms"
        print(f"{name}: {len(steps)} steps, median {cost}")


if __name__ == "__main__":
    main()
