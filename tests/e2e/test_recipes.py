"""Recording and replay, and the three examples, on the example shop."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest
import shop as site
from conftest import MODELS
from product import COMMAND

EXAMPLES = Path(site.__file__).parent
PASSWORD = "correct-horse"


@pytest.fixture
def shop(lopper, monkeypatch):
    shop = site.Shop()
    server = site.server(shop)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
    shop.url = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setitem(lopper.env, "SHOP_PASSWORD", PASSWORD)
    if Path(COMMAND).is_absolute():
        monkeypatch.setitem(lopper.env, "PATH", f"{Path(COMMAND).parent}:{lopper.env['PATH']}")
    lopper("secret", "add", "password", "--site", "127.0.0.1", "--env", "SHOP_PASSWORD")
    yield shop
    lopper("secret", "remove", "password")
    server.shutdown()
    server.server_close()


def closed(shop):
    return [invoice.customer for invoice in shop.invoices if invoice.status == "Closed"]


def test_a_recording_replays_on_a_redesigned_page(lopper, shop, tmp_path):
    recipe = tmp_path / "recipe.toml"
    lopper("record")
    lopper("open", f"{shop.url}/login")
    lopper("fill-form", f"{lopper.ref('User')}=ann", f"{lopper.ref('Password')}={PASSWORD}")
    lopper("click", 99999)
    lopper("click", lopper.ref("Sign in", "button"))
    lopper("click", lopper.ref("Close", nth=1))
    lopper("click", lopper.ref("Back"))
    lopper("click", lopper.ref("New invoice"))
    lopper("fill", lopper.ref("Customer"), "Willow Cafe")
    lopper("fill", lopper.ref("Amount"), "48.50")
    lopper("press", "Enter")
    saved = lopper("save", recipe)
    assert saved["parameters"] == {"user": "ann", "customer": "Willow Cafe", "amount": "48.50"}
    assert PASSWORD not in recipe.read_text() and "Invoice created" in recipe.read_text()
    assert "exists" in lopper("save", recipe)["error"]

    shop.redesigned, shop.invoices = True, site.Shop().invoices
    report = lopper("replay", recipe, "customer=Ash & Sons")
    assert report["status"] == "done", report
    assert closed(shop) == ["Birch & Co"]
    assert shop.invoices[-1] == site.Invoice("Ash & Sons", "48.50")

    del shop.invoices[1]
    report = lopper("replay", recipe)
    assert report["status"] == "failed" and report["reason"].startswith("step 5 of 11")
    assert closed(shop) == []


def test_a_run_is_saved_and_a_renamed_button_is_healed(lopper, pages, tmp_path):
    model = ["--model", MODELS / "smollm2-360M-q8_0.gguf", "--yes"]
    form = """<a href=#help>Help</a><form onsubmit="report(city.value); this.outerHTML = '<h2>Saved</h2>'; return false">
        <label>City <input name=city></label><button type=reset>Cancel</button><button>{}</button></form>"""
    recipe = tmp_path / "recipe.toml"
    lopper("open", pages.write(form.format("Save"), "healed.html"))
    assert lopper("run", 'Type "Oslo" into City and click Save', *model)["status"] == "done"
    assert lopper("save", recipe)["parameters"] == {"city": "Oslo"}

    pages.write(form.format("Save my changes"), "healed.html")
    report = lopper("replay", recipe, "city=Bergen")
    assert "--heal" in report["reason"] and not pages.reported("Bergen", 0)
    report = lopper("replay", recipe, "city=Bergen", "--heal", *model)
    assert report["status"] == "done" and pages.reported("Bergen"), report


def test_a_replay_keeps_off_sites_that_are_not_allowed(lopper, shop):
    elsewhere = shop.url.replace("127.0.0.1", "localhost")
    done = lopper.run("replay", EXAMPLES / "close_invoice.toml", f"shop={elsewhere}")
    assert done.returncode == 4 and "lopper allow localhost" in done.stdout


def test_the_examples(lopper, shop):
    def run(*command):
        done = subprocess.run(
            [*command, shop.url], check=False, env=lopper.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert PASSWORD not in done.stdout + done.stderr
        return done.stdout

    rows = run(EXAMPLES / "export_table.sh").splitlines()
    assert [row.split(",")[0] for row in rows] == ["Customer", *site.CUSTOMERS]

    report = lopper("replay", EXAMPLES / "close_invoice.toml", f"shop={shop.url}", "customer=Fir Media")
    assert report["status"] == "done" and closed(shop) == ["Fir Media"]

    run(sys.executable, EXAMPLES / "mcp_client.py")
    assert shop.invoices[-1] == site.Invoice("Willow Cafe", "48.50")
