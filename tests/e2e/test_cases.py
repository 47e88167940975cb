"""The acceptance cases, in both browsers. In Chromium the `see-` cases run under both engines."""

import json
from pathlib import Path

import cases
import pytest
from site_server import LOOPBACK_ONLY, serving

FOLDER = Path(cases.__file__).parent / "cases"
SPECS = {
    file.name: json.loads(found[1])
    for file in sorted(FOLDER.glob("*.html"))
    if (found := cases.SPEC.search(file.read_bytes()))
}
NO_WASM = {"Content-Security-Policy": LOOPBACK_ONLY.replace(" 'unsafe-eval'", "")}


@pytest.fixture(scope="module")
def site():
    with serving(FOLDER) as site:
        other = site.other_origin.encode()
        site.rewrite = lambda html: cases.SPEC.sub(b"", html).replace(b"{{OTHER}}", other)
        yield site


@pytest.mark.parametrize("name", SPECS)
def test_case(lopper, site, name):
    cases.Case(lopper.product, site, FOLDER).run(name, SPECS[name])


@pytest.mark.parametrize("running", ["chromium"], indirect=True)
@pytest.mark.parametrize("name", [name for name in SPECS if name.startswith(("see-", "verify-"))])
def test_case_where_wasm_is_forbidden(lopper, site, name):
    cases.Case(lopper.product, site, FOLDER).run(name, {"headers": NO_WASM, **SPECS[name]})
    assert lopper("snapshot")["stats"]["engine"] == "js"
