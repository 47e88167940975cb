"""Fixtures for the end-to-end tests: a launched browser, and a server for pages written in place."""

import itertools
import os
import subprocess
from pathlib import Path

import pytest
from product import COMMAND, launched
from site_server import serving

MODELS = Path(os.environ.get("LOPPER_TEST_MODELS", Path.home() / ".cache" / "lopper-models"))
BROWSERS = ["chromium", "firefox"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two workers, one for each browser; the one for Firefox also takes the tests that start their own."""
    for item in items:
        shared = {"running", "browser"} & set(item.fixturenames) and item.module.__name__ != "test_setup"
        item.add_marker(pytest.mark.xdist_group("a" if shared and "chromium" in item.name else "b"))


class Pages:
    """Writes pages, and serves them on 127.0.0.1, which is allowed. `localhost` is not."""

    def __init__(self, folder, site):
        self.folder, self.site = folder, site
        self.numbers = itertools.count()

    def write(self, html, name=None):
        name = name or f"page{next(self.numbers)}.html"
        head = '<!doctype html><meta charset="utf-8"><script src="/report.js"></script>'
        (self.folder / name).write_text(head + html, encoding="utf-8")
        return f"{self.site.origin}/{name}"

    def reported(self, value, seconds=2):
        return self.site.await_report(lambda report: report == value, seconds) is not None


class Driver:
    """`lopper("click", ref)` gives the command's JSON, `lopper.run(...)` the finished process."""

    def __init__(self, browser, product, pages):
        self.browser, self.product, self.pages = browser, product, pages
        self.env, self.behind = product.env, []
        self.home = Path(product.env["LOPPER_HOME"])

    def __call__(self, *args, seconds=60):
        return self.product(*map(str, args), seconds=seconds)

    def run(self, *args, seconds=60, **env):
        return subprocess.run(
            [COMMAND, *map(str, args)],
            env={**self.env, **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=seconds,
            check=False,
        )

    def show(self, html):
        """Opens a page with this content."""
        opened = self("open", self.pages.write(html), *self.behind)
        assert opened["verdict"] == "ok", opened

    def text(self, *args):
        """The snapshot's text, by default of the whole page."""
        return self.product.snapshot(*(args or ["--all"]))["text"]

    def ref(self, name, role=None, nth=0):
        nodes = self.product.snapshot("--all")["nodes"]
        found = [n for n in nodes if "ref" in n and name in n["name"] and role in (None, n["role"])]
        assert len(found) > nth, f"no {role or 'control'} {name!r} in {self.text()}"
        return found[nth]["ref"]


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    with serving(folder) as site:
        yield Pages(folder, site)


@pytest.fixture
def pages(served):
    served.site.reports.clear()
    served.site.headers = {}
    return served


@pytest.fixture(scope="session", params=BROWSERS)
def running(request):
    """One headless browser of each kind for all tests that leave it as they found it."""
    with launched(request.param) as product:
        yield request.param, product


@pytest.fixture
def lopper(running, pages):
    running[1].transcript.clear()
    return Driver(*running, pages)


@pytest.fixture
def hidden(lopper, pages):
    """The same, with the working tab behind another."""
    behind = lopper("open", pages.write("<p>Lopper's tab</p>"))["tab"]
    front = lopper("new-tab", pages.write("<p>The user's tab</p>"))["tab"]
    lopper.behind = ["--tab", behind]
    lopper("snapshot", *lopper.behind)
    yield lopper
    lopper("close-tab", front)
    lopper("switch-tab", behind)
