"""Each action does what a person's input would. The pages report what happened to them."""

from pathlib import Path

import pytest

OUT = "<p id=out></p><script>const say = text => report(out.textContent = text)</script>"


def ok(result):
    assert result.get("verdict") == "ok", result
    return result.get("changes", "")


def failed(result):
    assert result.get("verdict") == "failed", result
    return result["reason"]


def test_a_click_sends_a_person_s_events_in_order_clear_of_fixed_bars(lopper, pages):
    lopper.show(f"""<div style="position: fixed; inset: 0 0 auto; height: 45vh; background: tan">Bar</div>
        <button id=go style="margin: 20px 0 2000px">Go</button><div style="height: 900px"></div>
        <button id=far ondblclick="say('twice')">Far</button>{OUT}<div style="height: 900px"></div><script>
        const seen = [];
        for (const kind of ["pointerover", "mouseenter", "pointerdown", "mousedown", "focus", "pointerup", "mouseup"])
          far.addEventListener(kind, () => seen.push(kind));
        far.addEventListener("click", () => say(seen.join(" ")), {{once: true}})</script>""")
    assert "covered by" in failed(lopper("click", lopper.ref("Go")))
    ok(lopper("double-click", lopper.ref("Far")))
    assert pages.reported("pointerover mouseenter pointerdown mousedown focus pointerup mouseup")
    assert pages.reported("twice")


def test_nothing_is_done_behind_an_overlay_even_in_a_frame_or_a_focused_field(lopper, pages):
    inner = pages.write("<button onclick='report(this.textContent = `paid`)'>Pay</button>")
    lopper.show(f"""<iframe src="{inner}"></iframe><input aria-label=Note oninput="veil.hidden = false">
        <div id=veil hidden style="position: fixed; inset: 0; background: #eee">Session over</div>""")
    pay, note = lopper.ref("Pay"), lopper.ref("Note")
    lopper("fill", note, "a")
    assert "Session over" in failed(lopper("click", pay))
    assert "Session over" in failed(lopper("fill", note, "b"))
    assert not pages.reported("paid", 0.1)


def test_typing_goes_key_by_key_after_what_is_there(lopper, pages):
    box = "<input maxlength=1 aria-label=Box oninput='this.nextElementSibling.focus()'>"
    lopper.show(f"""<input aria-label=Name value=Ann onchange="report('changed ' + this.value)">
        <input type=email aria-label=Mail value=ann@>
        <p>{box * 3}<button onfocus="say([...this.parentNode.children].map(box => box.value).join(''))">Go</button>{OUT}""")
    assert "Ann Lee" in ok(lopper("type", " Lee", lopper.ref("Name")))
    ok(lopper("click", lopper.ref("Mail")))
    assert "ann@x.org" in ok(lopper("type", "x.org"))
    ok(lopper("type", "abc", lopper.ref("Box")))
    assert pages.reported("abc")
    assert pages.site.reports.count("changed Ann Lee") == 1


def test_keys_have_their_default_effects(lopper, pages):
    lopper.show("""<textarea aria-label=Text>ab</textarea><input aria-label=Word value=old>
        <input type=radio name=r aria-label=One><input type=radio name=r aria-label=Two checked>
        <select aria-label=Size><option>S<option disabled>M<option>L</select>
        <input type=checkbox aria-label=Agree><details><summary>More</summary>Small print</details>
        <button onclick="box.showModal()">Ask</button><dialog id=box><button>Sure</button></dialog>""")
    ok(lopper("click", lopper.ref("Text")))
    for key, change in [
        ("Backspace", "Text"),
        ("Home", ""),
        ("x", "xa"),
        ("End", ""),
        ("Space", ""),
        ("Tab", "Word"),
        ("n", "Word"),
        ("Tab", "Two"),
        ("ArrowUp", "One"),
        ("Tab", "Size"),
        ("ArrowDown", "L"),
        ("Tab", "Agree"),
        ("Space", "checked"),
        ("Tab", "More"),
        ("Enter", "Small print"),
        ("Tab", "Ask"),
        ("Enter", "Sure"),
        ("Escape", "- > button Sure"),
    ]:
        assert change in ok(lopper("press", key)), key
    assert "old" not in lopper.text()
    assert lopper("press", "F7")["verdict"] == "no_effect"


def test_a_key_goes_to_the_frame_that_has_the_focus(lopper, pages):
    form = "<form onsubmit='say(`sent NAME`); return false'><input aria-label=NAME></form>" + OUT
    lopper.show(
        f"<iframe src='{pages.write(form.replace('NAME', 'Inner'))}'></iframe>"
        + form.replace("NAME", "Outer")
    )
    for name in ["Inner", "Outer"]:
        ok(lopper("fill", lopper.ref(name), "x"))
        assert f"sent {name}" in ok(lopper("press", "Enter"))


def test_a_form_is_filled_in_one_call_even_where_a_list_depends_on_another(lopper, pages):
    lopper.show("""<form id=f><input name=n aria-label=Name><input type=checkbox name=a aria-label=Agree>
        <select name=l aria-label=Land onchange="setTimeout(() => f.t.innerHTML += '<option>Oslo', 200)"><option>-<option>Norway</select>
        <select name=t aria-label=Town onchange="report([...new FormData(f).values()].join())"><option>-</select></form>""")
    values = {"Name": "Ann=1", "Agree": "true", "Land": "Norway", "Town": "Oslo"}
    ok(lopper("fill-form", *(f"{lopper.ref(name)}={text}" for name, text in values.items())))
    assert pages.reported("Ann=1,on,Norway,Oslo")
    assert "field 2" in failed(lopper("fill-form", f"{lopper.ref('Name')}=Bo", f"{lopper.ref('Town')}=Rome"))


LISTS = {
    "no roles": """<div><button id=it onclick="menu.hidden = false">Pick</button>
        <ul id=menu hidden><li>Bergen<li>Oslo</ul></div>
        <script>menu.addEventListener("click", e => { menu.hidden = true; report(it.textContent = e.target.textContent.trim()) })</script>""",
    "holds its options": """<div id=it role=combobox tabindex=0 aria-label=Pick onclick="menu.hidden ^= 1">
        <input type=hidden><span id=shown>None</span><div id=menu role=listbox hidden><p role=option>Bergen<p role=option>Oslo</div></div>
        <script>menu.onclick = e => report(shown.textContent = e.target.textContent)</script>""",
    "asks a server": """<input id=it role=combobox aria-label=Pick><div id=menu role=listbox></div><script>
        it.oninput = () => setTimeout(async () => {
          await fetch("/report.js?delay_ms=300");
          menu.innerHTML = "<p role=option>Oslo Airport<p role=option>Oslo" }, 200);
        menu.onclick = e => { report(it.value = e.target.textContent); menu.innerHTML = "" }</script>""",
    "searched in its popup": """<div id=it role=combobox tabindex=0 aria-label=Pick onclick="pop.hidden = false; q.focus()">None</div>
        <div id=pop hidden><input id=q oninput="menu.innerHTML = '<p role=option>Oslo'"><div id=menu role=listbox><p role=option>Aalborg</div></div>
        <script>menu.onclick = e => { pop.hidden = true; report(it.textContent = e.target.textContent) }</script>""",
    "draws only rows in view": """<div id=it role=combobox tabindex=0 aria-label=Pick aria-controls=menu>None</div>
        <div id=menu role=listbox hidden style="height: 200px; overflow: auto"><div id=rows style="height: 1200px; position: relative"></div></div><script>
        const draw = () => rows.innerHTML = [...Array(11).keys()].map(i => i + (menu.scrollTop / 20 | 0))
          .map(n => `<div role=option style="position: absolute; top: ${n * 20}px">${n == 45 ? "Oslo" : "Town " + n}</div>`).join("");
        it.onclick = () => { menu.hidden = false; draw() }; menu.onscroll = draw;
        menu.onclick = e => { menu.hidden = true; report(it.textContent = e.target.textContent) }</script>""",
}


@pytest.mark.parametrize("kind", LISTS)
def test_select_chooses_in_a_custom_list(lopper, pages, kind):
    lopper.show(LISTS[kind])
    ok(lopper("select", lopper.ref("Pick"), "Oslo"))
    assert pages.reported("Oslo")


def test_drag_works_natively_and_by_captured_pointer_events(lopper, pages):
    lopper.show(f"""<p draggable=true ondragstart="event.dataTransfer.setData('text', 'Card')" tabindex=0>Card</p>
        <p id=knob tabindex=0>Knob</p><button>Nowhere</button><div style="height: 1500px"></div>
        <p tabindex=0 id=bin ondragover="return false" ondrop="say(event.dataTransfer.getData('text')); return false">Bin</p>{OUT}
        <script>knob.onpointerdown = e => knob.setPointerCapture(e.pointerId);
        knob.onpointerup = e => say("Knob on " + document.elementFromPoint(e.clientX, e.clientY).id)</script>""")
    assert lopper("drag", lopper.ref("Card"), lopper.ref("Nowhere"))["verdict"] == "no_effect"
    for name, report in [("Card", "Card"), ("Knob", "Knob on bin")]:
        ok(lopper("drag", lopper.ref(name), lopper.ref("Bin")))
        assert pages.reported(report)


def test_upload_reaches_a_field_made_on_the_spot_and_a_drop_zone(lopper, pages, tmp_path):
    (file := tmp_path / "née.txt").write_text("hello")
    lopper.show(f"""<button id=attach>Attach</button><button>Other</button><input type=file hidden onchange="say('wrong')">
        <p tabindex=0 ondragover="return false" ondrop="read(event.dataTransfer, 'dropped'); return false">Zone</p>{OUT}<script>
        const read = async ({{files: [file]}}, how) => say(`${{how}} ${{file.name}} ${{await file.text()}}`);
        attach.onclick = () => {{
          const field = Object.assign(document.createElement("input"), {{type: "file", onchange: () => read(field, "chose")}});
          field.click() }}</script>""")
    assert "upload" in lopper("click", lopper.ref("Attach"))["reason"]
    failed(lopper("upload", lopper.ref("Other"), file))
    for name, how in [("Attach", "chose"), ("Zone", "dropped")]:
        ok(lopper("upload", lopper.ref(name), file))
        assert pages.reported(f"{how} née.txt hello")


def test_scroll_moves_the_pane_around_a_ref_and_says_when_it_is_at_its_end(lopper):
    lopper.show("""<div style="height: 200px; overflow: auto"><button>First</button>
        <p style="margin-top: 250px">Last</div><div style="height: 3000px"></div>""")
    first = lopper.ref("First")
    assert "Last" in ok(lopper("scroll", "down", first))
    assert lopper("scroll", "down", first)["verdict"] == "no_effect"
    assert lopper("scroll", "up")["verdict"] == "no_effect"


def test_dialogs_are_declined_unless_accepted(lopper, pages):
    lopper.show(f"""<button onclick="setTimeout(() => confirm('Erase it?') && say('erased'), 100)">Erase</button>
        <button onclick="say('named ' + prompt('Name?'))">Rename</button><button onclick="print()">Print</button>
        <a href="/report?v=left" onclick="alert('Bye')">Leave</a>{OUT}""")
    declined = lopper("click", lopper.ref("Erase"))
    assert declined["verdict"] == "no_effect" and "Erase it?" in declined["changes"]
    assert "erased" in ok(lopper("click", lopper.ref("Erase"), "--accept"))
    assert "named Bo" in ok(lopper("click", lopper.ref("Rename"), "--accept=Bo"))
    assert lopper("click", lopper.ref("Print"))["verdict"] == "no_effect"
    assert "Bye" in ok(lopper("click", lopper.ref("Leave")))


def test_the_page_gets_its_own_functions_back(lopper, pages):
    lopper.show(f"""<button onclick="say('done')">Go</button>{OUT}<script>
        const all = () => [alert, setTimeout, fetch, open, HTMLElement.prototype.click], own = all();
        setInterval(() => out.textContent && all().every((one, i) => one === own[i]) && report("restored"), 50)</script>""")
    ok(lopper("click", lopper.ref("Go")))
    assert pages.reported("restored")


def test_history_and_a_navigation_in_mid_action(lopper, pages):
    second = pages.write("<p>Second page</p><button onclick='this.textContent = `Pressed`'>Press</button>")
    lopper.show(f"""<p>First page</p><input aria-label=Name><input aria-label=Town>
        <select aria-label=Go onchange="location = '{second}'"><option>-<option>There</select>""")
    assert "Second page" in ok(lopper("select", lopper.ref("Go"), "There"))
    assert "First page" in ok(lopper("back"))
    assert "Second page" in ok(lopper("forward"))
    ok(lopper("click", lopper.ref("Press")))
    assert "Pressed" not in ok(lopper("reload"))
    assert lopper("forward")["verdict"] == "no_effect"


def test_a_link_in_a_frame_loads_there(lopper, pages):
    second = pages.write("<p>Second part</p>")
    lopper.show(f"<iframe src='{pages.write(f'<a href={second}?delay_ms=400>On</a>')}'></iframe>")
    assert "Second part" in ok(lopper("click", lopper.ref("On")))


def test_a_window_that_the_page_opens_is_worked_in_until_it_closes(lopper, pages):
    popup = pages.write("<p>Sign-in window</p>")
    lopper.show(f"<p>Main page</p><button onclick=\"window.open('{popup}')\">Sign in</button>")
    assert "Sign-in window" in ok(lopper("click", lopper.ref("Sign in")))
    assert len(lopper("tabs")["tabs"]) == 2
    assert "Main page" in ok(lopper("close-tab"))
    assert "Main page" in lopper.text()


def test_a_hidden_tab_runs_its_timers_frames_and_focus_events(hidden, pages):
    hidden.show(f"""<input aria-label=Name onchange="report('changed')" onfocus="report('focused')">
        <button onclick="setTimeout(() => requestAnimationFrame(() => say('hidden ' + document.hidden)), 200)">Go</button>{OUT}""")
    ok(hidden("fill", hidden.ref("Name"), "Ann"))
    assert "hidden true" in ok(hidden("click", hidden.ref("Go")))
    assert pages.reported("focused") and pages.reported("changed")
    assert pages.site.reports.count("changed") == 1


def test_a_window_of_its_own_keeps_a_page_visible(lopper, pages):
    url = pages.write(f"<button onclick=\"say('hidden ' + document.hidden)\">Go</button>{OUT}")
    lopper.show("<p>First tab</p>")
    ok(lopper("new-tab", url, "--window"))
    try:
        assert "hidden false" in ok(lopper("click", lopper.ref("Go")))
    finally:
        assert "First tab" in ok(lopper("close-tab"))


@pytest.mark.parametrize("link", ["href=lopper-test.bin?delay_ms=500 download", "href=lopper-test.bin"])
def test_a_download_is_reported_with_its_path(lopper, pages, link):
    (pages.folder / "lopper-test.bin").write_bytes(b"\0\1")
    # Chromium asks the user before a tab's second download.
    lopper("new-tab", pages.write(f"<a {link}>Get</a>"))
    result = lopper("click", lopper.ref("Get"))
    lopper("close-tab")
    saved = Path(ok(result).removeprefix("download "))
    assert saved.read_bytes() == b"\0\1"
    saved.unlink()


def test_wait_ends_when_the_text_shows_or_the_time_is_up(lopper):
    lopper.show("<p id=p>Working</p><script>setTimeout(() => p.textContent = 'All done', 600)</script>")
    ok(lopper("wait", "all done"))
    ok(lopper("wait", "Working", "--gone"))
    failed(lopper("wait", "Never", "--seconds", "0"))


def test_an_editor_that_listens_for_text_input_hears_each_text_once(lopper, pages):
    lopper.show("""<div id=e contenteditable aria-label=Body></div>
        <script>e.addEventListener("textInput", (event) => report(event.data))</script>""")
    ok(lopper("fill", lopper.ref("Body"), "Spring"))
    assert pages.reported("Spring") and pages.site.reports == ["Spring"]


def test_a_button_under_its_own_file_field_takes_an_upload(lopper, pages):
    lopper.show("""<div style="position: relative; display: inline-block"><button>Choose</button>
        <input type=file style="position: absolute; inset: 0; width: 100%; opacity: 0"
        onchange="report(files[0].name)"></div>""")
    ok(lopper("upload", lopper.ref("Choose", "button"), __file__))
    assert pages.reported("test_actions.py")


def test_a_code_editor_is_reached_through_what_it_draws(lopper, pages):
    lopper.show("""<div style="position: relative; height: 300px"><textarea aria-label=Code oninput="report(value)"
        style="position: absolute; width: 1px; height: 1px; padding: 0; border: 0; z-index: -10">old</textarea>
        <div style="position: absolute; inset: 0">old</div></div>""")
    ok(lopper("fill", lopper.ref("Code"), "new"))
    assert pages.reported("new")


def test_hover_shows_what_only_a_style_sheet_shows(lopper, pages):
    lopper.show("""<style>
          nav ul ul, li button { display: none } nav li:hover > ul, #rows li:hover button { display: block }
          .tip { visibility: hidden; transition: visibility .3s } .help:hover + .tip { visibility: visible }
          @media print { p:hover + .tip { display: none } }
        </style>
        <nav><ul><li><a href=#>Shop</a><ul><li><a href=#t onclick="report('pots')">Teapots</a></ul></ul></nav>
        <p class=help><a href=#>Why?</a><p class=tip>For the invoice</p><button>Dead</button>
        <ul id=rows><li><input type=checkbox>Milk <button>Drop milk</button>
        <li><input type=checkbox>Eggs <button onclick="this.parentNode.remove()">Drop eggs</button></ul>""")
    assert "Teapots" in lopper("hover", lopper.ref("Shop"))["changes"]
    lopper("click", lopper.ref("Teapots"))
    assert pages.reported("pots")

    assert "For the invoice" in lopper("hover", lopper.ref("Why?"))["changes"]
    assert lopper("click", lopper.ref("Dead"))["verdict"] == "no_effect"
    assert "Teapots" not in lopper.text() and "invoice" not in lopper.text()

    assert "milk" not in lopper("hover", lopper.ref("Eggs"))["changes"]
    assert lopper("click", lopper.ref("Drop eggs"))["verdict"] == "ok"
    assert "Eggs" not in lopper.text()


def test_a_drag_that_only_raises_a_tooltip_has_no_effect(lopper):
    lopper.show("""<button onmouseenter="tip.hidden = false">Card</button> <button>Column</button>
        <p id=tip role=tooltip hidden>Drag me</p>""")
    assert lopper("drag", lopper.ref("Card"), lopper.ref("Column"))["verdict"] == "no_effect"
