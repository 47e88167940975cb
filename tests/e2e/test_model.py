"""Downloading a preset, from a local stand-in for the model hub."""

import hashlib
import os
import random
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from product import COMMAND

CUT = 1_000_000
CONTENT = random.Random(1).randbytes(3 * CUT)


class Hub(BaseHTTPRequestHandler):
    """As the hub does, it names the hash while it redirects to storage on another origin."""

    def do_HEAD(self):
        self.send_response(403 if self.server.fault == "refuse" else 302)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("X-Linked-ETag", f'"{hashlib.sha256(CONTENT).hexdigest()}"')
        self.send_header("Location", f"http://localhost:{self.server.server_port}{self.path}")
        self.end_headers()

    def do_GET(self):
        if not self.headers["Host"].startswith("localhost"):
            return self.do_HEAD()
        fault = self.server.fault
        first = 0 if fault == "no ranges" else int(self.headers["Range"].removeprefix("bytes=")[:-1])
        body = CONTENT[first:]
        self.server.asked.append((self.path, first))
        self.send_response(200 if fault == "no ranges" else 206)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:CUT], "corrupt": bytes(len(body))}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {
            **os.environ,
            "LOPPER_HOME": str(tmp_path / "home"),
            "HF_HOME": str(tmp_path / "cache"),
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        }

        def model(*args, fault=None):
            server.fault, server.asked = fault, []
            command = [COMMAND, "model", *args]
            return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

        server.model = model
        yield server
        server.shutdown()


def test_the_default_is_fetched_after_naming_its_licence(hub):
    done = hub.model("get")
    assert "Qwen Research License" in done.stderr.splitlines()[0]
    assert Path(done.stdout.strip()).read_bytes() == CONTENT
    path = "/Qwen/Qwen2.5-3B-Instruct-GGUF/resolve/main/qwen2.5-3b-instruct-q4_k_m.gguf"
    assert {asked[0] for asked in hub.asked} == {path}
    assert hub.model("list").stdout.count("downloaded") == 1


def test_a_download_cut_short_resumes(hub):
    done = hub.model("get", fault="cut")
    assert done.returncode == 1
    assert "cut short" in done.stderr
    assert "downloaded" not in hub.model("list").stdout
    assert Path(hub.model("get").stdout.strip()).read_bytes() == CONTENT
    assert [first for _, first in hub.asked] == [CUT]


def test_a_server_that_cannot_resume_sends_it_all_again(hub):
    hub.model("get", fault="cut")
    assert Path(hub.model("get", fault="no ranges").stdout.strip()).read_bytes() == CONTENT


def test_a_corrupt_download_is_not_kept(hub):
    assert "corrupt" in hub.model("get", fault="corrupt").stderr
    assert "downloaded" not in hub.model("list").stdout
    assert Path(hub.model("get").stdout.strip()).read_bytes() == CONTENT


def test_a_refusal_names_the_cure_and_swaps_nothing(hub):
    done = hub.model("get", "qwen2.5-7b", fault="refuse")
    assert done.returncode == 1
    assert "refused" in done.stderr
    assert "LOPPER_MODEL" in done.stderr
    assert "in use: qwen2.5-3b" in hub.model("list").stdout
