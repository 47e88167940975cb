"""Real widget libraries, judged by the state that each library reports of itself."""

import pytest
import widgets

EDITOR = [
    ("fill", "Text", "New words", "text=New words"),
    ("type", "Text", " and more", "text=New words and more"),
    ("press", "Text", "Backspace", "text=New words and mor"),
    ("fill", "Text", "One\nTwo", "text=One\nTwo"),
    ("fill", "Text", "", "text="),
]

# Each step is an action, its target, its argument, and the state that follows; None if it must fail.
STEPS = {
    "react": [
        ("fill", "Name", "Ann", "name=Ann"),
        ("fill", "Frozen", "Water", None),
        ("fill", "Day", "2031-04-09", "day=2031-04-09"),
        ("check", "Agree", None, "agreed=true"),
        ("select", "Size", "Large", "size=Large"),
    ],
    "vue": [
        ("fill", "Name", "Ann", "name=Ann"),
        ("fill", "Note", "Lazy", ""),
        ("press", "Note", "Tab", "note=Lazy"),
        ("check", "Agree", None, "agreed=true"),
        ("select", "Size", "Large", "size=Large"),
    ],
    "mui": [
        ("fill", "Name", "Ann", "name=Ann"),
        ("select", "Town", "Oslo", "town=Oslo"),
        ("select", "Port", "Atlantis", None),
        ("select", "Port", "Tromsø", "port=Tromsø"),
        ("check", "Agree", None, "agreed=true"),
        ("check", "Lights", None, "lights=true"),
        ("fill", "Volume", "40", "volume=40"),
    ],
    "radix": [
        ("click", "Plan", None, "open=true"),
        ("select", "Town", "Atlantis", None),
        ("select", "Town", "Oslo Airport", "town=Oslo Airport"),
        ("press", "Town", "Escape", "open=false"),
    ],
    "react-select": [
        ("select", "Town", "Oslo Airport", "town=Oslo Airport"),
        ("select", "Town", "Oslo", "town=Oslo"),
        ("select", "Stops", ["Bergen", "Bodø"], "stops=Bergen,Bodø"),
        ("select", "Port", "Tromsø", "port=Tromsø"),
    ],
    "flatpickr": [
        ("fill", "Arrival", "2031-05-01", None),
        ("click", "Arrival", None, ""),
        ("click", "April 15, 2031", None, "day=2031-04-15"),
        ("fill", "Departure", "2031-05-01", ""),
        ("press", "Departure", "Enter", "day=2031-05-01"),
    ],
    "shoelace": [
        ("fill", "Name", "Ann", "name=Ann"),
        ("select", "Town", "Oslo", "town=2"),
        ("check", "Agree", None, "agreed=true"),
        ("check", "Lights", None, "lights=true"),
    ],
    "prosemirror": EDITOR,
    "lexical": EDITOR,
    "quill": EDITOR,
    "codemirror": EDITOR,
    "sortable": [
        ("drag", "One", "Three", "order=Two,Three,One"),
        ("drag", "Blue", "Red", "order=Blue,Red,Green"),
    ],
}


@pytest.fixture(scope="session")
def address(served):
    return f"{served.site.origin}/{widgets.install(served.folder)}"


@pytest.mark.parametrize("library", widgets.NAMES)
def test_the_library_ends_up_in_the_state_that_the_verdict_claims(lopper, pages, address, library):
    check(lopper, pages, address, library)


@pytest.mark.parametrize("library", ["mui", "shoelace", "flatpickr", "sortable"])
def test_what_fades_in_can_be_used_in_a_hidden_tab(hidden, pages, address, library):
    check(hidden, pages, address, library)


def check(lopper, pages, address, library):
    lopper("open", f"{address}?{library}", *lopper.behind)
    for action, name, argument, state in STEPS[library]:
        ref = lopper.ref(name)
        rest = [] if argument is None else argument if isinstance(argument, list) else [argument]
        rest = [lopper.ref(argument)] if action == "drag" else rest
        pages.site.reports.clear()
        result = lopper(action, *([*rest, ref] if action in ("type", "press") else [ref, *rest]))
        step = (action, name, argument, result, pages.site.reports)
        assert result["verdict"] == ("failed" if state is None else "ok"), step
        assert not state or pages.reported(state), step
