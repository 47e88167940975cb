"""`setup`, `doctor` and `uninstall`, with a browser that the user started on a profile of their own."""

import json
import os
import shutil
import signal
import subprocess
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from conftest import MODELS
from product import BROWSER_ARGS, COMMAND

TABS = 40
FIREFOX_ID = "agent@lopper.dev"
MODEL_LINKS = ("model", "encoder")


class User:
    """Has a home folder of their own, and a copy of the program in it."""

    def __init__(self, folder):
        self.folder = folder / "Zoë's 家 folder"
        self.program = self.folder / "my tools" / "lopper"
        self.program.parent.mkdir(parents=True)
        shutil.copy(shutil.which(COMMAND), self.program)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "LOPPER_"))}
        self.env |= {"HOME": str(self.folder), "HF_HOME": str(Path.home() / ".cache/huggingface")}
        self.data = self.folder / ".local/share/lopper"

    def __call__(self, *args):
        done = subprocess.run(
            [self.program, *args, "--json"], check=False, env=self.env, capture_output=True, timeout=90
        )
        return json.loads(done.stdout)

    def broken(self, *args):
        checks = self("doctor", *args)["checks"]
        return [check["link"] for check in checks if not check["ok"] and check["link"] not in MODEL_LINKS]

    @contextmanager
    def browsing(self, browser, *arguments):
        """Does the manual step too, by the means that a script has."""
        if browser == "chromium":
            profile = self.folder / ".config/chromium"
            command = ["chromium", "--no-sandbox", "--no-first-run", f"--user-data-dir={profile}"]
            command += [f"--load-extension={self.data}/extension/chromium", *BROWSER_ARGS[browser]]
            if not (profile / "Default").exists():
                (profile / "Default").mkdir()
                developer = {"extensions": {"ui": {"developer_mode": True}}}
                (profile / "Default/Preferences").write_text(json.dumps(developer))
        else:
            profile = self.folder / ".mozilla/firefox/mine"
            command = [shutil.which("firefox-esr") or "firefox", "--no-remote", "--profile", profile]
            if not profile.exists():
                (profile / "extensions").mkdir(parents=True)
                shutil.copy(self.data / "extension/firefox.xpi", profile / f"extensions/{FIREFOX_ID}.xpi")
                preferences = Path(__file__).parents[2] / "native-host/src/install/firefox.prefs"
                shutil.copy(preferences, profile / "user.js")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        env = {**self.env, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        process = subprocess.Popen([*command, "--headless", *arguments], env=env, **quiet)
        try:
            yield process
            # Headless Firefox dies of SIGTERM without saving, which it would do for a user who quits.
            grants = profile / "extension-preferences.json"
            until(lambda: browser == "chromium" or (grants.exists() and FIREFOX_ID in grants.read_text()))
        finally:
            process.terminate()
            process.wait(30)
            until(lambda: not self("browsers")["browsers"])


def until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def holds_a_model(pid):
    return any(name.read_text() == "model\n" for name in Path(f"/proc/{pid}/task").glob("*/comm"))


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


def test_setup_twice_then_doctor_then_uninstall(user):
    assert user.broken("--browser", "edge")[0] == "edge manifest"
    for browser in ["chrome", "chromium", "edge", "brave", "vivaldi", "firefox"] * 2:
        assert user("setup", "--browser", browser)["registered"] == [browser]
    manifests = list(user.folder.rglob("dev.lopper.host.json"))
    assert {json.loads(file.read_text())["path"] for file in manifests} == {str(user.program)}
    assert len(manifests) == 6
    assert user.broken("--browser", "edge") == ["connection"]

    user.program = user.program.rename(user.folder / "lopper")
    assert user.broken("--browser", "edge")[0] == "edge host"
    assert user("doctor", "--browser", "edge")["cure"] == "run `lopper setup`"

    user("uninstall")
    assert [path for path in user.folder.rglob("*") if path.is_file()] == [user.program]


def test_doctor_names_a_snap(user):
    starter = user.program.with_name("chromium")
    starter.write_text('#!/bin/sh\nexec /snap/bin/chromium "$@"\n')
    starter.chmod(0o755)
    user.env["PATH"] = str(starter.parent)
    assert user.broken("--browser", "chromium")[0] == "chromium confinement"
    assert "Snap" in user("launch", "--headless")["error"]


@pytest.mark.parametrize("browser", ["chromium", "firefox"])
def test_a_full_profile_across_a_restart_and_an_upgrade(user, pages, browser):
    user("setup", "--browser", browser)
    user("allow", "127.0.0.1")
    theirs = pages.write("<h1>The user's own</h1>")
    crowd = ["--remote-debugging-port=0"] if browser == "chromium" else [theirs] * TABS
    ours = pages.write("<button onclick='report(`clicked`); this.remove()'>Go</button>")

    with user.browsing(browser, *crowd):
        (first,) = user("setup", "--browser", browser, "--wait", "80")["connected"]
        if browser == "chromium":
            port = (user.folder / ".config/chromium/DevToolsActivePort").read_text().split()[0]
            for _ in range(TABS):
                urlopen(Request(f"http://127.0.0.1:{port}/json/new?{theirs}", method="PUT")).close()
        until(lambda: len(user("tabs")["tabs"]) == TABS)
        before = user("tabs")["tabs"]
        assert (opened := user("open", ours))["verdict"] == "ok", opened
        old_ref = str(user("snapshot")["nodes"][0]["ref"])
        assert {(tab["id"], tab["url"]) for tab in before} < {
            (t["id"], t["url"]) for t in user("tabs")["tabs"]
        }
        assert user.broken() == []
    assert "no browser is connected" in user("click", old_ref)["reason"]

    # The browser comes back with the extension of an older build.
    folder = user.data / "extension" / browser
    manifest = json.loads((folder / "manifest.json").read_text()) | {"version": "0.0.1"}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    for archive in user.folder.glob(".mozilla/firefox/*/extensions/*.xpi"):
        with zipfile.ZipFile(archive, "w") as older:
            for file in folder.rglob("*.*"):
                older.write(file, file.relative_to(folder))

    def matched():
        return [it for it in user("browsers")["browsers"] if it["extension_version"] != "0.0.1"]

    with user.browsing(browser):
        (second,) = until(matched)
        assert second["profile"] == first["profile"]
        assert user("click", old_ref)["verdict"] == "failed" and not pages.site.reports

        shutil.copy(user.program, user.folder / "newer")
        (user.folder / "newer").rename(user.program)
        until(lambda: any(it["pid"] != second["pid"] for it in matched()))
        assert (opened := user("open", ours))["verdict"] == "ok", opened


def test_sites_that_firefox_withholds_are_named_with_the_cure(user, pages):
    user("setup", "--browser", "firefox")
    user("allow", "127.0.0.1")
    with user.browsing("firefox"):
        user("setup", "--browser", "firefox", "--wait", "80")
    profile = user.folder / ".mozilla/firefox/mine"
    none = {FIREFOX_ID: {"permissions": [], "origins": []}}
    (profile / "extension-preferences.json").write_text(json.dumps(none))
    shutil.rmtree(profile / "startupCache", ignore_errors=True)

    with user.browsing("firefox"):
        until(lambda: [link for link in user.broken("--browser", "firefox") if link.endswith(" access")])
        assert "all sites" in user("doctor", "--browser", "firefox")["cure"]
        assert "all sites" in user("open", pages.write("<h1>Out of reach</h1>"))["reason"]


def test_a_first_launch_that_is_ended_at_once_spoils_no_profile(user, pages):
    user("allow", "127.0.0.1")
    command = [user.program, "launch", "--headless", "--browser=firefox"]
    for again in [False, True]:
        with subprocess.Popen(command, env=user.env, stdout=subprocess.PIPE, text=True) as launch:
            try:
                assert launch.stdout.readline() == "ready\n"
                assert not again or user("open", pages.write("<h1>Within reach</h1>"))["verdict"] == "ok"
            finally:
                launch.terminate()
        until(lambda: not user("browsers")["browsers"])


def test_two_profiles_are_told_apart_and_hold_one_model(user, pages):
    user("allow", "127.0.0.1")

    def launch(*options):
        command = [
            user.program,
            "launch",
            "--headless",
            *options,
            pages.write("<h1>First page</h1>"),
            "--",
            *BROWSER_ARGS["chromium"],
        ]
        return subprocess.Popen(command, env=user.env, stdout=subprocess.PIPE, text=True)

    # Google Chrome is given the extension over a pipe, which Chromium understands too.
    launches = [
        launch("--browser=chromium"),
        launch("--browser=chrome", f"--program={shutil.which('chromium')}"),
    ]
    try:
        hosts = until(lambda: (found := user("browsers")["browsers"])[1:] and found)
        assert [process.stdout.readline() for process in launches] == ["ready\n"] * 2
        assert "running already" in user("launch", "--headless", "--browser=chromium")["error"]
        names = [f"{host['browser']}:{host['profile']}" for host in hosts]
        for name in names:
            until(lambda name=name: "First page" in user("snapshot", "--browser", name).get("text", ""))
            user("open", pages.write(f"<h1>{name}</h1>"), "--browser", name)
        assert all(name in user("--browser", name, "snapshot")["text"] for name in names)

        model = MODELS / "smollm2-135M-q8_0.gguf"
        for name, host in zip(names, hosts, strict=True):
            user("open", pages.write("<button>Tea</button><button>Juice</button>"), "--browser", name)
            assert (
                user("step", "I want a hot drink", "--browser", name, "--model", model)["status"] != "failed"
            )
            assert [it["pid"] for it in hosts if holds_a_model(it["pid"])] == [host["pid"]]
    finally:
        for process, how in zip(launches, [signal.SIGTERM, signal.SIGKILL], strict=True):
            process.send_signal(how)
    assert launches[0].wait(20) == 0
    until(lambda: not user("browsers")["browsers"])
