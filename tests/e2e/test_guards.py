"""Sites, confirmations, secrets and human checks."""

import json
import os
import pty
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import product
import pytest
from conftest import Driver

SAY = "<p id=out></p><script>const say = text => report(out.textContent = text)</script>"


def foreign(url):
    return url.replace("127.0.0.1", "localhost")


@pytest.fixture
def confirming(lopper):
    """The command line is confirmed as a model's steps are."""
    settings = lopper.home / "settings.toml"
    settings.write_text("confirm_cli = true\nanswer_seconds = 3\n")
    yield lopper
    settings.unlink()


@pytest.fixture
def scripted():
    """A server that gives the responses in its list, and then the last one for ever."""
    responses, asked = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/favicon.ico":
                return self.send_error(404)
            asked.append(time.monotonic())
            status, headers, page = responses.pop(0) if len(responses) > 1 else responses[0]
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(page.encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", responses, asked
        server.shutdown()


class AtTerminal:
    """A command with a person at it."""

    def __init__(self, lopper, *args):
        self.terminal, theirs = pty.openpty()
        words = [product.COMMAND, *map(str, args), "--json"]
        self.process = subprocess.Popen(words, env=lopper.env, stdin=theirs, stderr=theirs, stdout=-1)
        os.close(theirs)

    def question(self):
        heard = ""
        while not heard.endswith(": ") or "[n]o" not in heard:
            heard += os.read(self.terminal, 4096).decode()
        return heard

    def answer(self, letter):
        os.write(self.terminal, f"{letter}\n".encode())

    def result(self):
        return json.loads(self.process.communicate(timeout=30)[0])


def test_a_site_that_is_not_allowed_is_not_opened(lopper, pages):
    done = lopper.run("open", foreign(pages.write("<script>report('loaded')</script>")))
    assert done.returncode == 4 and "lopper allow localhost" in done.stderr
    assert not pages.reported("loaded", 0.2)


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "data:text/html,x", "file:///etc/hostname", "about:config"]
)
def test_other_schemes_are_off_limits(lopper, url):
    assert "off limits" in lopper("open", url)["reason"]


def test_nothing_is_read_after_a_redirect_or_a_link(lopper, pages, scripted):
    url, responses, _ = scripted
    private = foreign(pages.write("<title>Juniper</title><p>Juniper</p>"))
    responses.append((302, {"Location": private}, ""))
    assert lopper.run("open", url).returncode == 4
    lopper.show(f'<a href="{private}">Away</a>')
    assert "was not read" in lopper("click", lopper.ref("Away"))["changes"]
    for command in ["snapshot", "read", "table"]:
        assert "lopper allow localhost" in lopper(command)["error"]
    assert lopper("tabs")["others"] >= 1
    assert lopper("back")["verdict"] == "ok"
    assert not any("Juniper" in output for output in lopper.product.transcript)


def test_a_read_only_site_is_read_and_not_touched(lopper, pages):
    lopper.run("allow", "http://LOCALHOST:1/x", "--read-only")
    try:
        lopper.product.open(foreign(pages.write("<button onclick=\"report('hit')\">Go</button>")))
        assert lopper.run("click", lopper.ref("Go")).returncode == 4
        assert not pages.reported("hit", 0.2)
    finally:
        lopper.run("forget", "localhost")


def test_the_user_grants_a_site_at_the_terminal(lopper, pages):
    url = foreign(pages.write("<p>Hello</p>"))
    try:
        asking = AtTerminal(lopper, "open", url)
        assert "Allow Lopper on localhost?" in asking.question()
        asking.answer("a")
        assert "Hello" in asking.result()["changes"]
        assert "localhost: read and act" in lopper.run("sites").stdout
    finally:
        lopper.run("forget", "localhost")


RISKY = {
    "<button onclick=\"say('x')\">Pay now</button>": "pay",
    "<button onclick=\"say('x')\"><i class='fa fa-trash'></i>&nbsp;</button>": "delete",
    "<button onclick=\"say('x')\">Отправить</button>": "send",
    "<div role=dialog>Delete this project? <button onclick=\"say('x')\">Yes</button></div>": "delete",
    "<form onsubmit=\"say('x');return false\"><input type=password aria-label='New password' value=a>"
    "<button>Go on</button></form>": "credentials",
}


@pytest.mark.parametrize(("html", "verb"), RISKY.items(), ids=range(len(RISKY)))
def test_a_risky_step_is_not_taken_with_nobody_to_ask(confirming, pages, html, verb):
    confirming.show(html + SAY)
    done = confirming.run("click", confirming.ref("", "button"), "--yes")
    assert done.returncode == 4 and verb in done.stderr
    assert not pages.reported("x", 0.1)


def test_ordinary_steps_do_not_nag(confirming):
    confirming.show(f"""<form onsubmit="say('in');return false"><input aria-label=User>
        <input type=password aria-label=Password><button>Sign in</button></form>
        <button onclick="say('added')">Add to cart</button>{SAY}""")
    assert confirming("fill", confirming.ref("Password"), "hunter-2")["verdict"] == "ok"
    assert confirming("press", "Enter")["verdict"] == "ok"
    assert confirming("click", confirming.ref("Add to cart"))["verdict"] == "ok"


def test_enter_on_a_risky_button_is_confirmed_too(confirming):
    confirming.show(
        f"<button autofocus id=b onclick=\"say('x')\">Delete</button>{SAY}<script>b.focus()</script>"
    )
    assert confirming.run("press", "Enter").returncode == 4


def test_what_runs_is_what_was_approved(confirming, pages):
    confirming.show(f"""<form onsubmit="say('paid');return false"><p id=sum>Total $5</p><button>Pay</button></form>
        {SAY}<script>const poll = setInterval(async () => {{
          if ((await fetch("/raise.txt")).ok) {{ clearInterval(poll); sum.textContent = "Total $500"; report("raised") }}
        }}, 100)</script>""")
    asking = AtTerminal(confirming, "click", confirming.ref("Pay"))
    assert "button Pay" in asking.question()
    (pages.folder / "raise.txt").touch()
    assert pages.reported("raised")
    asking.answer("y")
    assert "The page changed" in asking.question()
    assert not pages.reported("paid", 0.1)
    asking.answer("y")
    assert asking.result()["verdict"] == "ok" and pages.reported("paid")
    (pages.folder / "raise.txt").unlink()


@pytest.mark.parametrize("running", ["chromium"], indirect=True)
def test_a_question_expires_as_a_no(confirming, pages):
    confirming.show(f"<button onclick=\"say('x')\">Send</button>{SAY}")
    assert "did not agree" in AtTerminal(confirming, "click", confirming.ref("Send")).result()["reason"]
    assert not pages.reported("x", 0.1)


def test_text_is_not_carried_between_sites_unasked(confirming, pages):
    assert confirming.run("allow", "localhost").returncode == 4
    AtTerminal(confirming, "allow", "localhost").result()
    try:
        confirming.show("<p>Your invoice is INV-20417</p>")
        other = foreign(pages.write("<input aria-label=Note>"))
        assert confirming.run("open", f"{other}?q=INV-20417").returncode == 4
        confirming.product.open(other)
        assert "carry text" in confirming("fill", confirming.ref("Note"), "see INV-20417")["reason"]
        assert confirming("fill", confirming.ref("Note"), "thanks")["verdict"] == "ok"
    finally:
        AtTerminal(confirming, "forget", "localhost").result()


def test_a_shown_password_and_printed_secrets_stay_in_the_page(lopper):
    lopper.show("""<input id=a type=password value="oak-Thimble-2290" aria-label=Key><p id=echo></p>
        <button onclick="a.type='text'; echo.textContent='It is ' + a.value; alert(a.value)">Show</button>
        <p>Card 4111 1111 1111 1111, token ghp_0123456789abcdefghijABCD</p>
        <input aria-label="Verification code" value="730958">""")
    assert "It is ***" in lopper("click", lopper.ref("Show"))["changes"]
    lopper("snapshot", "--attrs", "--urls")
    lopper("read")
    outputs = "".join(lopper.product.transcript)
    assert [secret for secret in ["Thimble", "4111", "ghp_", "730958"] if secret in outputs] == []


def test_a_typed_password_is_masked_on_the_next_page_too(lopper, pages):
    echo = pages.write("<script>document.write(new URLSearchParams(location.search).get('w'))</script>")
    lopper.show(f'<form action="{echo}"><input type=password name=w aria-label=Word></form>')
    lopper("fill", lopper.ref("Word"), "fig&Mortar 31")
    assert lopper("press", "Enter")["changes"].endswith("?w=***\npage:\n> ***")
    assert not any("Mortar" in output for output in lopper.product.transcript)


def test_a_named_secret_is_typed_on_its_site_alone(lopper, pages):
    lopper.show('<input aria-label=Word oninput="report(this.value)">')
    lopper.run("secret", "add", "here", "--site", "127.0.0.1", "--env", "WORD")
    lopper.run("secret", "add", "there", "--site", "example.com", "--env", "WORD")
    field = lopper.ref("Word")
    refused = lopper.run("fill", field, "{{secret:there}}", WORD="plum")
    assert refused.returncode == 1 and "only on example.com" in refused.stderr and pages.site.reports == []
    typed = lopper.run("fill", field, "{{secret:here}}", WORD="plum")
    assert typed.returncode == 0 and pages.reported("plum")
    assert "plum" not in typed.stdout + lopper.text() + (lopper.home / "secrets.toml").read_text()


def test_a_snapshot_leaves_the_page_alone(lopper, pages):
    pages.site.headers = {"Content-Security-Policy": "script-src 'self' 'unsafe-inline'"}
    lopper.show("""<input><button onclick="report(JSON.stringify(seen()))">Tell</button><script>
        const events = [], names = Object.getOwnPropertyNames(window);
        for (const type of ["securitypolicyviolation", "message", "focusin", "scroll"])
          addEventListener(type, () => events.push(type), true);
        onload = () => new MutationObserver(() => events.push("mutation"))
          .observe(document, {subtree: true, childList: true, attributes: true});
        const seen = () => [
          ...events.filter(type => type !== "focusin"),
          ...Object.getOwnPropertyNames(window).filter(name => /lopper|wasm/i.test(name) && !names.includes(name)),
          ...performance.getEntriesByType("resource").map(e => e.name).filter(n => !/report|favicon/.test(n)),
          ...(window.chrome?.runtime || window.browser ? ["can message"] : []),
        ];</script>""")
    lopper("snapshot", "--goal", "tell")
    lopper("click", lopper.ref("Tell"))
    assert pages.reported("[]")


def test_a_challenge_is_left_to_the_user_and_a_corner_widget_is_not_one(lopper, pages):
    widget = pages.write("<input type=checkbox id=box> Tick", "turnstile.html")
    frame = f'<iframe src="{widget}" width=300 height=65></iframe>'
    lopper.show(f"<h1>shop.example</h1>{frame}")
    assert lopper.run("read").returncode == 4
    assert "Tick" not in lopper.text() and "human check" in lopper.text()
    lopper.show(f"<p>{'A long story. ' * 50}</p>{frame}")
    assert "A long story" in lopper("read")["text"]


def test_reading_goes_on_once_the_user_is_through(pages, monkeypatch):
    # Lopper takes the browser for one that somebody can see.
    popen = subprocess.Popen
    moved = lambda words: [word for word in words if word != "--headless"] + ["--headless"]
    launch = lambda words, **options: popen(moved(words) if "launch" in words else words, **options)
    monkeypatch.setattr(subprocess, "Popen", launch)
    monkeypatch.setenv("DISPLAY", ":none")
    with product.launched("chromium") as running:
        lopper = Driver("chromium", running, pages)
        story = pages.write("<p>The story</p>")
        lopper.show(
            f"<p>Verify you are human</p><script>setTimeout(() => location = '{story}', 3000)</script>"
        )
        done = lopper.run("read")
        assert done.stdout == "The story\n" and "waiting for you" in done.stderr


@pytest.mark.parametrize("running", ["chromium"], indirect=True)
def test_reading_backs_off_from_a_429(lopper, scripted):
    url, responses, asked = scripted
    responses += [(429, {"Retry-After": "1"}, "Slow down"), (200, {}, "<p>The story</p>")]
    assert "429" in lopper("open", url)["changes"]
    assert lopper("read")["text"] == "The story"
    assert len(asked) == 2 and asked[1] - asked[0] >= 1


def test_stored_files_and_the_socket_are_private(lopper):
    files = [lopper.home / "sites.toml", lopper.home / "hosts", *(lopper.home / "hosts").iterdir()]
    assert [file for file in files if file.stat().st_mode & 0o077] == []
