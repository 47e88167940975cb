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

CHUNK = 10_000_000
CONTENT = random.Random(1).randbytes(2 * CHUNK + 1234)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        body, fault = CONTENT[first : last + 1], self.server.fault
        self.server.asked.append((self.path, first, len(body)))
        self.send_response(403 if fault == "refuse" else 206)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(CONTENT).hexdigest()}"')
        self.send_header("Content-Range", f"bytes {first}-{last}/{len(CONTENT)}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        faulty = {"cut": body[:1000], "corrupt": bytes(len(body))}
        self.wfile.write(faulty.get(fault, body) if first == CHUNK else body)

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
    assert min(first for _, first, size in hub.asked if size > 1) == CHUNK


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
