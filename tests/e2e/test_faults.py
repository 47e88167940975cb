"""Each fault ends in a clear error or a recovery, with no action repeated and no file damaged."""

import json
import os
import resource
import signal
import socket
import struct
import subprocess
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import product
import pytest
import websocket
from conftest import Driver

SLOW = "<button onclick=\"report('pressed'); fetch('/report.js?delay_ms=4000')\">Go</button>"
ORIGIN = "chrome-extension://test/"


def eventually(holds, seconds=40):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def frame(message):
    data = message if isinstance(message, bytes) else json.dumps(message).encode()
    return struct.pack("=I", len(data)) + data


def started(lopper, *args):
    return ThreadPoolExecutor().submit(lopper.run, *args)


@pytest.fixture
def bare(tmp_path, pages):
    """A home with no browser."""
    return Driver(None, product.Lopper(str(tmp_path)), pages)


@pytest.fixture
def debuggable(pages, monkeypatch):
    """A Chromium of its own, and a way to ask its developer endpoint."""
    arguments = [*product.BROWSER_ARGS["chromium"], "--remote-debugging-port=0"]
    monkeypatch.setitem(product.BROWSER_ARGS, "chromium", arguments)
    with product.launched("chromium") as running:
        lopper = Driver("chromium", running, pages)
        port = next(lopper.home.rglob("DevToolsActivePort")).read_text().split()[0]
        yield lopper, lambda path: urllib.request.urlopen(f"http://127.0.0.1:{port}/json/{path}").read()


def worker(ask):
    return next(target for target in json.loads(ask("list")) if "/background/" in target["url"])


def in_worker(ask, script):
    line = websocket.create_connection(worker(ask)["webSocketDebuggerUrl"], suppress_origin=True)
    asked = {"expression": script, "awaitPromise": True, "returnByValue": True}
    line.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": asked}))
    while "result" not in (answer := json.loads(line.recv())):
        pass
    line.close()
    return answer["result"]["result"].get("value")


def test_no_browser(bare):
    done = bare.run("snapshot")
    assert done.returncode == 3 and done.stderr.count("\n") == 1 and "lopper launch" in done.stderr
    assert bare("click", "7")["verdict"] == "failed"
    assert bare.run("click", "seven").returncode == 2


def test_a_stale_socket_is_cleared_away(bare):
    hosts = bare.home / "hosts"
    hosts.mkdir()
    with socket.socket(socket.AF_UNIX) as dead:
        dead.bind(str(hosts / "dead"))
    (hosts / "dead.json").write_text(
        json.dumps({"browser": "b", "profile": "p", "socket": str(hosts / "dead")})
    )
    assert bare.run("tabs").returncode == 3
    assert list(hosts.iterdir()) == []


def test_a_full_disk_damages_nothing(bare):
    bare.run("allow", "example.com")
    before = (bare.home / "sites.toml").read_bytes()

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    words = [product.COMMAND, "allow", "example.org"]
    done = subprocess.run(
        words, env=bare.env, preexec_fn=no_room, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1 and "unchanged" in done.stderr
    assert (bare.home / "sites.toml").read_bytes() == before
    assert sorted(file.name for file in bare.home.iterdir()) == ["sites.lock", "sites.toml"]


def test_a_damaged_sites_file_names_its_line_and_is_kept(bare):
    (bare.home / "sites.toml").write_text("version = 1\n[[site]\n")
    assert "sites.toml, line 2" in bare.run("allow", "example.com").stderr
    assert (bare.home / "sites.toml").read_text() == "version = 1\n[[site]\n"


def test_nonsense_from_the_browser_is_skipped_and_a_broken_frame_ends_the_host(bare):
    hello = {
        "type": "hello",
        "version": "0",
        "browser": "b",
        "profile": "p",
        "launched": True,
        "headless": True,
    }
    host = subprocess.Popen([product.COMMAND, ORIGIN], env=bare.env, stdin=-1, stdout=-1, stderr=-1)
    host.stdin.write(frame(b"{nonsense") + frame(hello) + frame({"type": "unknown"}))
    host.stdin.flush()
    eventually(lambda: bare.run("status").returncode == 0)
    out, errors = host.communicate(frame(b"cut short")[:-3], timeout=10)
    assert host.returncode == 1 and b"ended after 6 of its 9 bytes" in errors
    while out:
        (length,) = struct.unpack("=I", out[:4])
        assert "type" in json.loads(out[4 : 4 + length])
        out = out[4 + length :]


def test_a_broken_frame_from_a_client_leaves_the_host_working(lopper):
    address = json.loads(next((lopper.home / "hosts").glob("*.json")).read_text())["socket"]
    for sent in [b"\xff\xff\xff\xff", frame(b"[1,"), frame({"request": 7})]:
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(address)
            client.sendall(sent)
            assert "lopper setup" in json.loads(client.recv(4096)[4:])["failed"]["message"]
    assert "tabs" in lopper("tabs")


def test_a_file_larger_than_one_message_arrives_whole(lopper, pages, tmp_path):
    (tmp_path / "big.txt").write_text("ж" * 1_000_000)
    lopper.show(
        """<input type=file aria-label=File onchange="files[0].text().then(t => report(t.length))">"""
    )
    assert lopper("upload", lopper.ref("File"), tmp_path / "big.txt")["verdict"] == "ok"
    assert pages.reported("1000000")


def test_the_host_killed_in_mid_action(lopper, pages):
    # Neither the first tab nor the front one, to which a host that had forgotten would turn.
    lopper.show("<p>First</p>")
    working = lopper("new-tab", pages.write(SLOW))["tab"]
    front = lopper("new-tab", pages.write("<p>Front</p>"))["tab"]
    lopper("snapshot", "--tab", working)
    host, clicking = lopper("status")["pid"], started(lopper, "click", lopper.ref("Go"))
    assert pages.reported("pressed", 10)
    os.kill(host, signal.SIGKILL)
    assert clicking.result().returncode == 3 and "may or may not" in clicking.result().stderr
    eventually(lambda: "Go" in lopper.run("snapshot").stdout)
    assert pages.site.reports == ["pressed"]
    lopper("close-tab", front)
    lopper("switch-tab", working)


def test_stop_ends_a_command_and_snapshots_answer_meanwhile(lopper):
    lopper.show("<p>Waiting</p>")
    waiting = started(lopper, "wait", "never", "--seconds", "50")
    eventually(lambda: lopper("status")["busy"] == 1)
    assert all("Waiting" in text for text in ThreadPoolExecutor().map(lambda _: lopper.text(), range(6)))
    assert lopper("stop") == {"stopped": 1}
    assert "stopped" in waiting.result(timeout=10).stderr


def test_a_closed_tab_a_discarded_one_and_a_browser_page(debuggable, pages):
    lopper, ask = debuggable
    assert "no web page (about:)" in lopper("snapshot")["error"]
    first = lopper("open", pages.write("<p>First</p>"))["tab"]
    second = lopper("new-tab", pages.write("<p>Second</p>"))["tab"]
    in_worker(ask, f"chrome.tabs.update({second}, {{url: 'chrome://version'}})")
    eventually(lambda: "no web page (chrome:)" in lopper("snapshot").get("error", ""))
    first = in_worker(ask, f"chrome.tabs.discard({first}).then(tab => tab.id)")
    assert "lopper reload" in lopper("snapshot", "--tab", first)["error"]
    assert "First" in lopper("reload")["changes"]
    in_worker(ask, f"chrome.tabs.remove({first})")
    assert "has been closed" in lopper("snapshot")["error"]
    lopper.show("<p>Third</p>")
    assert "Third" in lopper.text()


def test_a_crash_in_the_content_script_and_a_stopped_worker(debuggable, pages):
    lopper, ask = debuggable
    tab = lopper("open", pages.write(SLOW))["tab"]
    trap = """() => { const real = Element.prototype.getAttributeNames;
        Element.prototype.getAttributeNames = () => {
          Element.prototype.getAttributeNames = real; throw new WebAssembly.RuntimeError("unreachable") } }"""
    in_worker(ask, f"chrome.scripting.executeScript({{target: {{tabId: {tab}}}, func: {trap}}})")
    assert "crashed" in lopper("snapshot")["error"]
    clicking = started(lopper, "click", lopper.ref("Go"))
    assert pages.reported("pressed", 10)
    ask(f"close/{worker(ask)['id']}")
    assert clicking.result().returncode == 3
    eventually(lambda: "Go" in lopper.run("snapshot").stdout)
    assert pages.site.reports == ["pressed"]


def test_two_browsers_in_one_home_keep_apart(debuggable, pages):
    lopper, _ = debuggable
    words = [product.COMMAND, "launch", "--browser", "firefox", "--headless"]
    with subprocess.Popen(words, env=lopper.env, stdout=-1, text=True) as second:
        try:
            assert second.stdout.readline() == "ready\n"
            for name in ["chromium", "firefox"]:
                lopper("open", pages.write(f"<p>In {name}</p>"), "--browser", name)
            assert "In chromium" in lopper.text() and "In firefox" in lopper.text("--browser", "firefox")
            assert "use --browser chromium" in lopper("tabs", "--browser", "edge")["error"]
        finally:
            second.terminate()
