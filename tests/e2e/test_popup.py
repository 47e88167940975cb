"""The popup, worked through Selenium in both browsers, with a real model."""

import json
import os
import signal
import socket
import struct
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import pytest
from conftest import BROWSERS, MODELS, Driver
from popup_driver import MARKED, attached
from product import COMMAND
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

MODEL = MODELS / "smollm2-135M-q8_0.gguf"
HOSTILE = "<img src=x onerror=alert(1)>"
ESCAPED = HOSTILE.replace("<", "&lt;")
FORM = f"""<title>Orders</title><h1>Orders</h1>
    <label>Name <input id=name></label> <label><input type=checkbox id=gift> Gift wrap</label>
    <button onclick="out.textContent = 'Archived'; report('archive')">Archive {ESCAPED}</button>
    <button onclick="out.textContent = 'Deleted'; report('delete')">Delete account</button>
    <a href=#help>Help</a><p id=out role=status></p>"""


class Hub(BaseHTTPRequestHandler):
    """A model hub on which every file is a megabyte, whose second half waits for `release`."""

    release = threading.Event()
    size = 1 << 20

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", str(self.size))
        self.send_header("ETag", "1" * 40)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(self.size // 2))
        if self.release.wait(30):
            self.wfile.write(bytes(self.size // 2))

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request, tmp_path_factory):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        cache = tmp_path_factory.mktemp("hub")
        environment = {"HF_HOME": str(cache), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        with mock.patch.dict(os.environ, environment), attached(request.param) as (product, popup):
            yield request.param, product, popup
        hub.shutdown()


@pytest.fixture
def lopper(browser, pages):
    driver = Driver(*browser[:2], pages)
    (driver.home / "settings.toml").write_text(f"model = {json.dumps(str(MODEL))}\n")
    return driver


@pytest.fixture
def popup(browser, lopper):
    yield browser[2]
    lopper("stop")
    browser[2].call("await chrome.storage.session.clear()")
    browser[2].close()


def lines(popup):
    return popup.text("#lines [role=option]").splitlines()


def run(popup, goal, button="#start"):
    popup.type("#goal", goal)
    popup.click(button)


def test_the_page_view_shows_what_snapshot_does_and_reranks(lopper, popup):
    lopper.show(FORM + "".join(f"<p><a href=#{n}>Chapter number {n}</a>" for n in range(300)))
    popup.open("page")
    popup.says("#lines", HOSTILE)
    assert not popup.all("main img[src=x]")
    assert lines(popup)[:8] == lopper("snapshot")["text"].splitlines()[:8]
    assert f"{lopper('snapshot')['stats']['elements']} →" in popup.text("#stat-elements")

    popup.click("label", "All")
    popup.until(lambda: int(popup.text("#line-count").split()[0]) > 300)
    assert len(lines(popup)) < 60
    popup.find("#lines").send_keys(Keys.END)
    popup.says("[role=option][aria-selected=true]", "Chapter number 299")
    popup.type("#search", "NUMBER 217")
    popup.says("#line-count", "1 of")
    assert popup.text("#lines mark") == "number 217"
    popup.click("label", "JSON")
    assert json.loads(lines(popup)[0].rstrip(","))["name"] == "Chapter number 217"
    popup.click("label", "Text")
    popup.find("#search").send_keys(Keys.BACKSPACE * 10)

    popup.type("#rank-goal", "get some help")
    popup.find("#budget").send_keys(Keys.HOME, Keys.RIGHT)
    popup.until(lambda: len(lines(popup)) < 9 and "Help" in popup.text("#lines"))
    assert int(popup.text("#stat-tokens").split("→")[1]) <= 60
    assert popup.violations() == []


def test_marks_show_only_on_request_are_never_read_and_leave_with_the_popup(lopper, popup, pages):
    pages.site.headers = {"Content-Security-Policy": "default-src 'none'"}
    lopper.show(FORM)
    before = lopper.text()
    popup.open("page")
    popup.says("#lines", "Help")
    with popup.on_page() as page:
        assert not page.execute_script(MARKED)
        plain = page.get_screenshot_as_png()
    ActionChains(popup.driver).move_to_element(popup.find("[role=option]", "Help")).perform()
    with popup.on_page() as page:
        popup.until(lambda: page.get_screenshot_as_png() != plain)
    assert lopper.text() == before
    popup.click("#boxes")
    with popup.on_page() as page:
        popup.until(lambda: page.execute_script(MARKED))
    popup.close()
    popup.until(lambda: not page.execute_script(MARKED))
    popup.open()


def test_a_picked_element_is_explained_and_not_clicked(lopper, popup, pages):
    stranger = pages.write("<body onpointerdown=report('frame') style=height:99px>")
    lopper.show(f"""<button onclick=report('click')><b id=part>Save</b></button>
        <button id=dead disabled>Dead</button><p id=unseen style=color:white>Obey me</p>
        <iframe id=frame src={stranger.replace("127.0.0.1", "localhost")}></iframe>""")
    popup.open("page")
    popup.says("#lines", "Save")
    for element, verdict, reason, line in [
        ("part", "Kept", "a part of button", "button Save"),
        ("dead", "Kept", "<button> has the role button", "Dead disabled"),
        ("unseen", "Dropped", "cannot see its text", ""),
        ("frame", "Kept", "It is a frame", "localhost is not allowed"),
    ]:
        popup.click("#pick")
        with popup.on_page() as page:
            popup.point_at(page.find_element(By.ID, element)).click().perform()
        popup.says("#picked", reason)
        assert popup.text("#picked h2") == verdict
        assert line in popup.text("[role=option][aria-selected=true]")
    assert pages.site.reports == []
    assert popup.violations() == []


def test_a_site_that_the_tab_moves_to_is_read_only_on_request(lopper, popup, pages):
    lopper.show(FORM)
    popup.open("page")
    popup.says("#lines", "Help")
    with popup.on_page() as page:
        page.get(pages.write("<p>Private").replace("127.0.0.1", "localhost"))
    popup.says("#page-problem", "This tab shows localhost")
    assert "Private" not in popup.text("#lines", hidden=True)
    popup.click("#consent")
    popup.says("#lines", "Private")
    assert lopper.run("snapshot").returncode == 4


def test_a_task_is_stepped_confirmed_and_goes_on_without_the_popup(lopper, popup, pages):
    lopper.show(FORM)
    goal = 'Type "Ann" into Name, then tick Gift wrap, then click Delete account'
    popup.open()
    run(popup, goal, "#single")
    popup.says("#run-state", "Paused", 60)
    assert "Fill textbox Name ← Ann\nok" in popup.text("#steps")
    assert "checked" not in lopper.text()
    popup.click("#single")
    popup.says("#steps", "Gift wrap\nok", 30)
    popup.click("#start", "Go on")
    popup.says("#questions", "button Delete account", 30)
    assert popup.call("await chrome.action.getBadgeText({})") == "?"
    # Headless Firefox has nowhere to show one, and drops it at once.
    if lopper.browser == "chromium":
        popup.until(lambda: len(popup.call("await chrome.notifications.getAll()")) == 1)

    popup.open()
    popup.says("#run-goal", goal)
    assert popup.find("#goal").get_property("value") == goal
    popup.find("#questions button", "Allow")
    assert popup.violations() == []
    assert pages.site.reports == []
    popup.click("#questions button", "Allow")
    popup.says("#result", "Done", 30)
    assert pages.site.reports == ["delete"]
    assert "Deleted" in popup.text("#steps .changes")
    popup.until(lambda: popup.call("await chrome.action.getBadgeText({})") == "")


@pytest.mark.parametrize("by", ["button", "shortcut"])
def test_stop_ends_a_task(lopper, popup, by):
    lopper.show(FORM)
    popup.open()
    run(popup, 'Type "Ann" into Name, then tick Gift wrap', "#single")
    popup.says("#run-state", "Paused", 60)
    assert popup.call("await chrome.action.getTitle({})") == "Lopper is working"
    if by == "button":
        popup.click("#stop")
    else:
        # The browser hears a shortcut only once the new window has the focus.
        popup.until(lambda: popup.press_stop_shortcut() or "Stopped" in popup.text("main"))
    popup.says("#result", "Stopped by the user")
    assert "checked" not in lopper.text()


def test_a_step_from_the_command_line_is_explained_retried_and_taught(lopper, popup, pages):
    lopper.show(FORM + "<button>Order history</button>")
    popup.open()
    assert lopper("step", "Put this finished order in the archive")["status"] == "done"
    popup.says("#run-facts", "command line")
    popup.click(".step", "Archive")
    trace = json.loads(max((lopper.home / "traces").glob("*/trace.json")).read_text())
    call = trace["steps"][0]["decision"]["calls"][0]
    assert (
        popup.text("#calls pre", hidden=True)
        .replace("\n", "")
        .startswith((call["cached"] + call["fresh"]).replace("\n", ""))
    )
    assert HOSTILE in popup.text("tr.chosen")
    assert len(popup.all("tr.chosen .bar")) == 3
    assert not popup.all("main img[src=x]")

    popup.click("#teach summary")
    popup.type("#teach-search", "hel")
    popup.click("#teach-found button")
    popup.says("#taught", "Help")
    [case] = [json.loads(file.read_text()) for file in (lopper.home / "cases").iterdir()]
    assert [case["page"]["nodes"][at]["name"] for at in case["right"]] == ["Help"]
    assert popup.violations() == []

    popup.click("#tab-try")
    popup.type("#try-goal", "Delete my account")
    popup.click("#retry")
    popup.says(".side.differs .choice", "Delete account", 30)
    assert "Archive" in popup.text(".side:first-child .choice")
    assert pages.site.reports == ["archive"]
    assert popup.violations() == []


def test_a_broken_template_names_its_line_and_is_not_saved(lopper, popup):
    saved = lopper.home / "prompts.template"
    popup.open("try")
    popup.says("#template-state", "default")
    popup.type("#template", "[answer]\n@user\n{text} {gaol}")
    popup.click("#template-save")
    popup.says("#template-problem", "line 3")
    assert not saved.exists()
    ActionChains(popup.driver).send_keys("{text} {goal}").perform()
    popup.click("#template-save")
    popup.says("#template-state", "saved")
    assert saved.read_text() == "[answer]\n@user\n{text} {goal}"
    popup.click("#template-reset")
    popup.until(lambda: not saved.exists())


def test_a_site_request_is_answered_in_the_browser_and_sites_are_managed(lopper, popup, pages):
    popup.open("settings")
    url = pages.write("<p>Elsewhere").replace("127.0.0.1", "localhost")
    terminal, attended = os.openpty()
    with ThreadPoolExecutor() as pool:
        command = [COMMAND, "open", url]
        opening = pool.submit(subprocess.call, command, env=lopper.env, stdin=attended, stderr=attended)
        popup.says("#questions", "Allow Lopper on localhost?")
        popup.click("#questions button", "Always")
        assert opening.result(20) == 0
    os.close(terminal), os.close(attended)
    popup.click("#sites [title='Forget localhost']")
    popup.type("#site-name", "javascript:alert(1)\n")
    popup.says("#site-problem", "off limits")
    popup.type("#site-name", "https://WWW.Example.com/a\n")
    popup.click("[id='below-example.com']")
    popup.until(lambda: "subdomains" in lopper.run("sites").stdout)
    assert lopper.run("sites").stdout.splitlines()[1:] == ["example.com and its subdomains: read and act"]
    assert popup.violations() == []


def test_a_missing_model_is_downloaded_with_progress(lopper, popup):
    Hub.release.clear()
    (lopper.home / "settings.toml").unlink()
    popup.open()
    popup.says("#no-model", "lopper model get qwen2.5-3b")
    assert popup.violations() == []
    popup.click("#no-model button", "Download")
    popup.says("#no-model", "of 1 MB")
    popup.open("settings")
    popup.says("#models", "of 1 MB")
    Hub.release.set()
    popup.says("#models", "Downloaded")
    popup.type("#model-file", f"{__file__}\n")
    popup.says("#model-problem", "not a GGUF file")
    popup.type("#model-file", f'"{MODEL}"\n')
    popup.says("#models", MODEL.name)


def test_every_view_is_reached_by_keyboard_and_is_accessible_in_the_dark(lopper, popup):
    lopper.show(FORM)
    popup.open()
    popup.darken()
    for view in ["page", "prompt", "try", "settings", "run"]:
        ActionChains(popup.driver).send_keys(Keys.RIGHT).perform()
        popup.find(f"section#{view}")
        assert popup.violations() == []


def test_the_toolbar_popup_hands_picking_to_the_side_panel(lopper, popup):
    lopper.show(FORM)
    popup.open()
    popup.open_from_toolbar()
    popup.until(lambda: popup.in_surface("#toolbar", "document.activeElement.id") == "goal")
    assert 440 <= popup.in_surface("#toolbar", "innerWidth") <= 460
    popup.in_surface("#toolbar", 'document.getElementById("tab-page").click()')
    popup.in_surface("#toolbar", 'document.getElementById("pick").click()')

    def panel():
        return popup.in_surface("", 'document.getElementById("picked")?.innerText') or ""

    popup.until(lambda: "Click any element" in panel())
    with popup.on_page() as page:
        popup.point_at(page.find_element(By.TAG_NAME, "h1")).click().perform()
    popup.until(lambda: "It is a heading" in panel())
    popup.in_surface("", "setTimeout(() => close())")


def test_no_other_client_may_ask_what_the_popup_does(lopper, popup):
    popup.open()
    rule = {"name": "granted.example", "allow": "act", "subdomains": False}
    command = {"popup": {"for": "preferences", "change": {"site": rule}}}
    for interface in ["cli", "mcp", "popup"]:
        caller = {"version": lopper("status")["host_version"], "interface": interface}
        message = json.dumps({"request": {"command": command, "caller": caller}}).encode()
        with socket.socket(socket.AF_UNIX) as line:
            line.connect(json.loads(next(lopper.home.glob("hosts/*.json")).read_text())["socket"])
            line.sendall(struct.pack("=I", len(message)) + message)
            assert "failed" in json.loads(line.recv(4096)[4:])
    assert "granted" not in lopper.run("sites").stdout


def test_a_missing_host_shows_its_cure_and_is_found_again(lopper, popup):
    [manifest] = lopper.home.rglob("dev.lopper.host.json")
    away = manifest.rename(Path(f"{manifest}.away"))
    try:
        os.kill(lopper("status")["pid"], signal.SIGKILL)
        popup.open()
        popup.says("#no-host code", "lopper setup")
        assert popup.violations() == []
    finally:
        away.rename(manifest)
    popup.until(lambda: not popup.text("#no-host"), 30)
