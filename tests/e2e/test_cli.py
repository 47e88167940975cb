"""What the command line does with pipes, terminals and wrong input."""

import json
import os
import pty
import subprocess

import pytest
from product import COMMAND


@pytest.fixture
def offline(tmp_path):
    def run(*args, **options):
        env = {**os.environ, "LOPPER_HOME": str(tmp_path)}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([COMMAND, *args], check=False, env=env, cwd=tmp_path, text=True, **options)

    return run


@pytest.mark.parametrize(
    ("args", "status"),
    [
        ("allow example.com", 0),
        ("browsers", 0),
        ("pack out", 0),
        ("click seven", 2),
        ("launch --browser netscape", 2),
        ("replay missing.toml", 2),
        ("screenshot notes.txt", 2),
        ("--browser firefox snapshot", 3),
        ("save recipe.toml", 1),
    ],
)
def test_json_is_one_object_whatever_happens(offline, args, status):
    done = offline(*args.split(), "--json")
    assert done.returncode == status
    assert isinstance(json.loads(done.stdout), dict)


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_not(offline):
    reader, writer = os.pipe()
    os.close(reader)
    done = offline("completions", "bash", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")
    with open("/dev/full", "w") as full:
        assert offline("sites", stdout=full).returncode == 1


def test_completions_complete(offline):
    ask = 'COMP_WORDS=(lopper sna); COMP_CWORD=1; _lopper lopper sna lopper; echo "${COMPREPLY[@]}"'
    script = offline("completions", "bash").stdout + ask
    assert (
        subprocess.run(["bash"], check=False, input=script, capture_output=True, text=True).stdout
        == "snapshot\n"
    )


def test_colour_only_on_a_terminal(lopper):
    lopper.show("<button>Go</button>")

    def on_terminal(**env):
        screen, terminal = pty.openpty()
        env = {**lopper.env, "TERM": "xterm", "NO_COLOR": "", **env}
        subprocess.run([COMMAND, "snapshot"], env=env, stdout=terminal, check=True)
        shown = os.read(screen, 9999).decode()
        os.close(screen), os.close(terminal)
        return shown

    assert "\x1b[" in on_terminal()
    assert "\x1b" not in on_terminal(NO_COLOR="1") + lopper.run("snapshot").stdout
