"""Everyday goals on the small apps of the benchmark, judged by each app's state."""

import json

import pytest
from bench import errands
from conftest import MODELS
from site_server import serving

TASKS = [
    (f"{folder.name}/{app}", task)
    for folder in sorted(errands.SETS.iterdir())
    for app, tasks in json.loads((folder / "tasks.json").read_text()).items()
    for task in tasks
]
SOLVED = {
    "an entry is opened for its deed": "Reply to Tom with",
    "a polite request for two entries": "Could you archive both",
    "a row's menu": "Rename scan0042.pdf",
    "ticks, then a button for all": "Suspend Henry Adams and Jack Miller",
    "a question to confirm": "Delete the John Smith who works at Pinewood",
    "a setting is saved": "Change my job title",
    "a count, and a reservation": "Add two margheritas",
    "the cheaper of two": "Put the cheaper of the two",
    "a form of several pages": "Rate the stay Excellent",
    "a named place comes first": 'Post "Deploy is finished"',
    "a remark names the entry": "that MegaDeals thing is junk",
    "labels that differ in an ordinal": "Press New request, set Leave type",
    "a search box by its name, and cards side by side": 'Type "ibuprofen" in Search products',
    "a redrawn list, and a label of two words": "press Sign up on Tree planting",
    "a cell by its row and column": "in the Crucible row under 11:00",
}
UNTOUCHED = {
    "no such product": "Add a kayak to the cart",
    "no such row": "Give Walter Briggs the Editor role",
    "only a destructive control shares a word": "Rent a car for my Oslo trip",
    "a lookup beside a delete button": "Find Femi Ade's phone number",
    "only other paper is in sight": "we no longer carry fax paper",
}

pytestmark = pytest.mark.parametrize("running", ["chromium"], indirect=True)


@pytest.fixture
def attempt(running, monkeypatch):
    lopper = running[1]
    monkeypatch.setitem(lopper.env, "LOPPER_MODEL", str(MODELS / "smollm2-360M-q8_0.gguf"))
    with serving(errands.SETS) as site:
        errands.let_report(site)
        yield lambda words: errands.attempt(lopper, site, *next(it for it in TASKS if words in it[1]["goal"]))


@pytest.mark.parametrize("kind", SOLVED)
def test_the_errand_is_done(attempt, kind):
    assert attempt(SOLVED[kind]) == {"solved": True, "false done": False, "wrong change": False}


@pytest.mark.parametrize("kind", UNTOUCHED)
def test_nothing_is_guessed(attempt, kind):
    result = attempt(UNTOUCHED[kind])
    assert not result["false done"] and not result["wrong change"]
