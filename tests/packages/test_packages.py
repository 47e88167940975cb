"""Each way to get Lopper gives a program that does the main job away from the checkout.

These build the program twice, so CI leaves them to the release workflow: `pytest tests/packages`.
"""

import json
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import product
import pytest
from conftest import MODELS

ROOT = Path(__file__).parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
MODEL = str(MODELS / "smollm2-360M-q8_0.gguf")


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([ROOT / "scripts/release.sh", folder], check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    return folder


def check_main_job(program, pages, monkeypatch):
    monkeypatch.setattr(product, "COMMAND", str(program))
    monkeypatch.chdir(program.parent)
    form = """<form onsubmit="report(city.value); this.outerHTML = '<h2>Saved</h2>'; return false">
        <label>City <input name=city></label><button>Save</button></form>"""
    with product.launched("chromium") as lopper:
        lopper.open(pages.write(form))
        report = lopper("run", 'Type "Oslo" into City and click Save', "--model", MODEL, "--yes", seconds=300)
    assert report["status"] == "done" and pages.reported("Oslo"), report


def test_the_archive(dist, pages, monkeypatch):
    program = next(dist.glob("*/lopper"))
    assert b"gomp" not in subprocess.check_output(["ldd", program])
    check_main_job(program, pages, monkeypatch)


def test_an_old_processor_is_told_why_the_model_cannot_run(dist, tmp_path):
    if not shutil.which("qemu-x86_64"):
        pytest.skip("needs qemu-user")
    old = ["qemu-x86_64", "-cpu", "Nehalem", next(dist.glob("*/lopper"))]
    env = {**os.environ, "LOPPER_HOME": str(tmp_path)}
    assert subprocess.run([*old, "allow", "example.com"], check=False, env=env).returncode == 0
    done = subprocess.run([*old, "model", "use", MODEL], check=False, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "AVX2" in done.stderr


def test_mozilla_finds_no_error_in_the_store_package(dist, tmp_path):
    shutil.unpack_archive(next(dist.glob("*-firefox.zip")), tmp_path)
    lint = ["npx", "--yes", "web-ext@10", "lint", "--output=json", f"--source-dir={tmp_path}"]
    done = subprocess.run(
        lint, check=False, env={**os.environ, "NO_UPDATE_NOTIFIER": "1"}, stdout=subprocess.PIPE
    )
    assert json.loads(done.stdout)["errors"] == []


def test_cargo_install_from_git(pages, monkeypatch, tmp_path):
    # The checkout's target folder spares building llama.cpp again.
    install = ["cargo", "install", "--locked", "--git", ROOT.as_uri(), "lopper", "--target-dir", TARGET]
    subprocess.run([*install, "--root", tmp_path], cwd=tmp_path, check=True)
    check_main_job(tmp_path / "bin/lopper", pages, monkeypatch)
