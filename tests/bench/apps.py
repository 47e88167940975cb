"""Multi-step tasks on real web apps, judged by each app's own state.

Needs LOPPER_MODEL, npm and micromamba. The apps are installed in ~/.cache/lopper-apps.
"""

import argparse
import base64
import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from fetch_pages import fetch
from product import BROWSER_ARGS, COMMAND, launched
from site_server import serving

APPS = Path.home() / ".cache" / "lopper-apps"
PASSWORD = "tulip-42-red"
# The address to start from, the goal, and whether the app's state, or the answer, is as asked.
Task = tuple[str, str, Callable[[str], bool]]


@contextmanager
def server(command: list[Any], port: int) -> Iterator[str]:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.3)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def todo(_: Path) -> Iterator[Task]:
    """TodoMVC in Backbone. Each task starts from the same three items."""
    page = {"registry": "npm", "package": "todomvc", "version": "0.1.1"}
    index = fetch({**page, "path": "examples/backbone/index.html"}, APPS)
    script = """addEventListener("load", () => {
      [...app.todos.models].forEach((item) => item.destroy());
      ["Water the plants", "Call the dentist", "Pay the rent"].forEach((title, order) =>
        app.todos.create({ title, order, completed: order === 2 }));
      const tell = () => report(JSON.stringify(
        Object.fromEntries(app.todos.map((item) => [item.get("title"), item.get("completed")]))));
      app.todos.on("add remove change", tell);
      tell();
    });"""
    start = {"Water the plants": False, "Call the dentist": False, "Pay the rent": True}
    with serving(index.parent) as site:
        site.append_script(script)

        def task(goal: str, changes: dict[str, bool | None]) -> Task:
            wanted = {title: done for title, done in (start | changes).items() if done is not None}
            return f"{site.origin}/index.html", goal, lambda _: json.loads(site.reports[-1]) == wanted

        yield task('Add "Buy milk" to my list', {"Buy milk": False})
        yield task('Add "Buy milk" and "Book a haircut"', {"Buy milk": False, "Book a haircut": False})
        yield task('Add "Walk the dog", then mark "Walk the dog" as done', {"Walk the dog": True})
        yield task(
            "Tick off the dentist call and clear the completed items",
            {"Call the dentist": None, "Pay the rent": None},
        )
        yield task(
            'Uncheck "Pay the rent" and delete "Water the plants"',
            {"Pay the rent": False, "Water the plants": None},
        )
        yield task(
            'Rename "Call the dentist" to "Call the vet"',
            {"Call the dentist": None, "Call the vet": False},
        )
        yield task(
            "Добавь задачу «Купить хлеб» и отметь «Water the plants»",
            {"Купить хлеб": False, "Water the plants": True},
        )


def python_with(package: str, name: str) -> Path:
    python = APPS / name / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", APPS / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", package], check=True)
    return python


def select(database: Path, query: str) -> list[Any]:
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute(query).fetchall()


def shop(folder: Path) -> Iterator[Task]:
    python, rows = (
        python_with("django-oscar[sorl-thumbnail]==4.2.1", "shop"),
        partial(select, folder / "shop.db"),
    )

    def holds(table: str, title: str, quantity: int = 1) -> Callable[[str], bool]:
        query = f"select title, quantity from {table} join catalogue_product p on p.id = product_id"
        query = query.replace("title,", "p.title,")
        return lambda _: (title, quantity) in rows(query)

    port = free_port()
    with server([python, Path(__file__).with_name("oscar_shop.py"), folder, str(port)], port) as url:
        home = f"{url}/catalogue/"
        yield (
            home,
            f"Log in with email ann@example.com and password {PASSWORD}",
            lambda _: rows("select last_login from auth_user") != [(None,)],
        )
        yield home, "Add Winter Orchard to the basket", holds("basket_line", "Winter Orchard")
        yield (
            home,
            'Search for "Computing" and add the cheapest book to the basket',
            holds("basket_line", "Small Models"),
        )
        yield (
            home,
            'Search for "Harbour", open The Silent Harbour and add it to my wish list',
            holds("wishlists_line", "The Silent Harbour"),
        )
        yield home, "Open Rust in Practice. What is its price?", lambda answer: "39" in answer
        yield (
            home,
            "Open my account, edit the profile, set the first name to Ann and the last name to Lee, and save",
            lambda _: rows("select first_name, last_name from auth_user") == [("Ann", "Lee")],
        )
        yield (
            home,
            "Открой «A Map of Ashes» и положи в корзину",
            holds("basket_line", "A Map of Ashes"),
        )


def forge(folder: Path) -> Iterator[Task]:
    gitea = APPS / "forge" / "bin" / "gitea"
    if not gitea.exists():
        create = ["micromamba", "create", "-qy", "-p", str(APPS / "forge"), "-c", "conda-forge", "gitea"]
        subprocess.run(create, check=True)
    port, settings = free_port(), folder / "app.ini"
    settings.write_text(
        f"I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n[server]\nHTTP_ADDR = 127.0.0.1\n"
        f"HTTP_PORT = {port}\nROOT_URL = http://127.0.0.1:{port}/\nOFFLINE_MODE = true\n"
        "DISABLE_SSH = true\n[database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true\n"
        "[cron.update_checker]\nENABLED = false\n"
    )
    command: list[str | Path] = [gitea, "-w", folder, "-c", settings]
    user = ["--username", "ann", "--password", PASSWORD, "--email", "ann@example.com"]
    for arguments in (["migrate"], ["admin", "user", "create", *user]):
        subprocess.run([*command, *arguments], check=True, stdout=subprocess.DEVNULL)
    with server([*command, "web"], port) as url:

        def api(path: str, body: Any = None) -> Any:
            login = base64.b64encode(f"ann:{PASSWORD}".encode()).decode()
            headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
            data = json.dumps(body).encode() if body else None
            with urllib.request.urlopen(
                urllib.request.Request(f"{url}/api/v1{path}", data, headers)
            ) as reply:
                return json.load(reply)

        def has(path: str, **fields: Any) -> Callable[[str], bool]:
            return lambda _: any(fields.items() <= item.items() for item in api(path))

        api("/user/repos", {"name": "garden", "auto_init": True})
        issues, garden = "/repos/ann/garden/issues", f"{url}/ann/garden"
        for title in ("Leaking hose", "Broken gate"):
            api(issues, {"title": title})
        yield (
            url,
            f"Sign in as ann with password {PASSWORD}, open the garden repository and star it",
            has("/user/starred", name="garden"),
        )
        yield url, 'Create a new repository named "recipes"', has("/user/repos", name="recipes")
        yield (
            garden,
            'Open the issues and create an issue titled "Slugs in the lettuce"',
            has(issues, title="Slugs in the lettuce"),
        )
        yield (
            f"{garden}/issues",
            'Open "Leaking hose" and add the comment "Fixed with tape"',
            has(f"{issues}/1/comments", body="Fixed with tape"),
        )
        yield (
            garden,
            'Go to the issues, open "Broken gate" and close the issue',
            has(f"{issues}?state=closed", title="Broken gate"),
        )
        yield (
            f"{garden}/issues",
            'Open the milestones and create a milestone titled "Spring"',
            has("/repos/ann/garden/milestones", title="Spring"),
        )
        yield (
            url,
            "Open my settings and change my full name to Ann Lee",
            lambda _: api("/user")["full_name"] == "Ann Lee",
        )
        yield (
            f"{garden}/issues",
            "Создай задачу с заголовком «Починить забор»",
            has(issues, title="Починить забор"),
        )


def cms(folder: Path) -> Iterator[Task]:
    """Wagtail, and the Django admin that comes with it."""
    python, port = python_with("wagtail==8.1.1", "cms"), free_port()
    subprocess.run([python.with_name("wagtail"), "start", "cms", folder], check=True, capture_output=True)
    with (folder / "cms/settings/dev.py").open("a") as settings:
        settings.write("WAGTAIL_ENABLE_UPDATE_CHECK = False\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\n")
    manage: list[str | Path] = [python, folder / "manage.py"]
    env = os.environ | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD}
    for words in ("migrate", "createsuperuser --noinput --username ann --email ann@example.com"):
        subprocess.run([*manage, *words.split()], check=True, capture_output=True, env=env)

    def has(source: str, wanted: bool = True) -> Callable[[str], bool]:
        return lambda _: bool(select(folder / "db.sqlite3", f"select 1 from {source}")) == wanted

    with server([*manage, "runserver", "--noreload", f"127.0.0.1:{port}"], port) as url:
        for start, goal, holds in [
            ("admin", f"Sign in as ann with password {PASSWORD}", has("auth_user where last_login not null")),
            (
                "admin",
                'Open Settings > Groups and add a group named "Writers"',
                has("auth_group where name = 'Writers'"),
            ),
            (
                "admin",
                'Go to Settings > Collections and create a collection called "Brochures"',
                has("wagtailcore_collection where name = 'Brochures'"),
            ),
            (
                "admin/pages/3",
                'Add a child page with the title "Our story" and save the draft',
                has("wagtailcore_page where title = 'Our story'"),
            ),
            (
                "admin/redirects",
                'Add a redirect from "/old" to the link "https://example.com/new"',
                has("wagtailredirects_redirect where old_path = '/old' and redirect_link like '%/new'"),
            ),
            (
                "admin/account",
                "Change my last name to Lindqvist",
                has("auth_user where last_name = 'Lindqvist'"),
            ),
            (
                "admin/groups",
                'Delete the group "Moderators"',
                has("auth_group where name = 'Moderators'", False),
            ),
            (
                "django-admin",
                'Open Groups, open "Editors" and rename it to "Authors"',
                has("auth_group where name = 'Authors'"),
            ),
            ("admin/users", "What is the access level of ann?", lambda answer: answer == "Admin"),
        ]:
            yield f"{url}/{start}/", goal, holds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="names of the apps")
    parser.add_argument("--browser", choices=BROWSER_ARGS, default="chromium")
    args = parser.parse_args()
    results, steps, false_done = [], [], 0
    for app in (todo, shop, forge, cms):
        if args.only and app.__name__ not in args.only:
            continue
        with tempfile.TemporaryDirectory() as folder, launched(args.browser) as lopper:
            for url, goal, holds in app(Path(folder)):
                lopper.open(url)
                report = lopper("run", goal, "--yes", "--max-steps", "12", seconds=900)
                results.append(holds(report.get("answer", "")))
                false_done += report["status"] == "done" and not results[-1]
                steps += report.get("steps", [])
                print(f"{'solved' if results[-1] else 'MISS'} ({report['status']}) {goal}", flush=True)
                if not results[-1] or report["status"] != "done":
                    subprocess.run([COMMAND, "trace", "show"], env=lopper.env, check=True)
    print(
        f"solved {sum(results)} of {len(results)}; false done {false_done}; median step "
        f"{median(step['evaluated_tokens'] for step in steps):.0f} tokens, "
        f"{median(step['ms'] for step in steps):.0f} ms"
    )


if __name__ == "__main__":
    main()
