"""A verdict says what the action did, whatever else the page is doing."""

import time

import pytest

OUT = "<p id=out></p><script>const say = text => out.textContent = text</script>"

MOVERS = """
<p>Updated <b>just now</b> at <span id=clock></span></p>
<a href=/sale>Sale ends in <span id=left>99</span></a>
<input id=rate aria-label=Rate readonly>
<ul id=feed></ul>
<table id=prices></table>
<style>
  @keyframes turn { 50% { visibility: hidden } 100% { visibility: hidden } }
  .held { background: silver }
</style>
<p style="animation: turn .5s steps(1) infinite">Two for one</p>
<div id=host></div>
<iframe srcdoc="<p id=t></p><script>setInterval(() => t.textContent = Date.now(), 150)</script>"></iframe>
<script>
  let n = 0;
  const inner = host.attachShadow({mode: "open"}).appendChild(document.createElement("p"));
  inner.textContent = "0";
  prices.innerHTML = [...Array(60).keys()].map(i => `<tr><td>Share ${i}<td>1`).join("");
  (function frame() { clock.textContent = performance.now(); requestAnimationFrame(frame) })();
  setInterval(() => { left.textContent = inner.textContent = rate.value = ++n }, 230);
  setInterval(() => prices.rows[n++ * 7 % 60].cells[1].textContent = n, 90);
  setInterval(async () => {
    await fetch("/report.js?poll");
    feed.insertAdjacentHTML("afterbegin", `<li><a href=/n>News ${++n}</a>`);
    feed.children[3]?.remove();
  }, 310);
</script>
"""

DEAD = {
    "plain": "<button>Go</button>",
    "link": "<a href='#'>Go</a>",
    "beacon": "<button onclick='fetch(`/report.js`)'>Go</button>",
    "ripple": """<button onclick="const dot = this.appendChild(document.createElement('i'));
        setTimeout(() => dot.remove(), 200)">Go</button>""",
    "unstyled class": "<button onclick='this.classList.add(`seen`); document.body.dataset.n = 1'>Go</button>",
    "chosen again": "<button class=held onclick='this.className = ``; this.className = `held`'>Go</button>",
    "hover style": "<button onmouseenter='this.className = `held`'>Go</button>",
}


@pytest.mark.parametrize("tab", ["lopper", "hidden"])
def test_dead_controls_have_no_effect_on_a_page_that_moves_by_itself(lopper, tab, request):
    request.getfixturevalue(tab)
    lopper.show("".join(html.replace("Go", name) for name, html in DEAD.items()) + MOVERS)
    refs = {name: lopper.ref(name) for name in DEAD}
    time.sleep(0.7)
    results = {name: lopper("click", ref) for name, ref in refs.items()}
    wrong = [f"{name}: {result}" for name, result in results.items() if result["verdict"] != "no_effect"]
    assert not wrong, "\n".join(wrong)


def test_an_effect_is_told_apart_from_what_moves_around_it(lopper):
    lopper.show(f"<button onclick='setTimeout(say, 300, `Booked`)'>Book</button>{OUT}{MOVERS}")
    time.sleep(0.7)
    result = lopper("click", lopper.ref("Book"))
    assert result["verdict"] == "ok"
    assert "Booked" in result["changes"] and "News" not in result["changes"]


def test_a_tick_that_was_never_seen_before_is_no_effect(lopper):
    lopper.show(f"""<button onclick="due = Date.now() + 150">Go</button>{OUT}
        <script>let due = Infinity; setInterval(() => Date.now() > due && !out.textContent && say("12:01"), 20)</script>""")
    result = lopper("click", lopper.ref("Go"))
    assert (result["verdict"], "by itself" in result["reason"]) == ("no_effect", True)
    assert "12:01" in result["changes"]


LATE = {
    "long timer": "setTimeout(say, 1400, 'Done')",
    "interval": "let n = 0; const id = setInterval(() => ++n > 2 && (clearInterval(id), say('Done')), 60)",
    "request then timer": "fetch('/report.js?delay_ms=200').then(r => r.text()).then(() => setTimeout(say, 400, 'Done'))",
    "xhr": """const x = new XMLHttpRequest(); x.open('GET', '/report.js?delay_ms=200');
        x.onload = () => setTimeout(say, 400, 'Done'); x.send()""",
    "after a spinner": "say('Saving…'); setTimeout(say, 1300, 'Done')",
    "worker": """const w = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(postMessage, 400, 1)'])));
        w.onmessage = () => say('Done'); w.postMessage(1)""",
    "frame": "frames[0].postMessage('Done', '*')",
    "shadow root": "host.attachShadow({mode: 'closed'}).innerHTML = '<p>Done</p>'",
    "popover": "tip.showPopover()",
}


@pytest.mark.parametrize("way", LATE)
def test_an_effect_is_waited_for_and_found(lopper, way):
    frame = '<iframe srcdoc="<p id=p></p><script>onmessage = e => setTimeout(() => p.textContent = e.data, 80)</script>"></iframe>'
    lopper.show(f"""<button id=go>Go</button>{OUT}<div id=host></div><div popover id=tip>Done</div>
        {frame if way == "frame" else ""}<script>go.onclick = () => {{ {LATE[way]} }}</script>""")
    result = lopper("click", lopper.ref("Go"))
    assert result["verdict"] == "ok" and "Done" in result["changes"], result


@pytest.mark.parametrize("way", ["interval", "request then timer"])
def test_a_late_effect_is_found_in_a_hidden_tab(hidden, way):
    test_an_effect_is_waited_for_and_found(hidden, way)


UNDONE = {
    "fill": ("<input aria-label=It value=old oninput=\"setTimeout(() => this.value = 'old', 700)\">", "new"),
    "fill redrawn": ('<p oninput="this.innerHTML = this.innerHTML"><input aria-label=It value=old>', "new"),
    "fill crashed": (
        "<div contenteditable aria-label=It oninput=\"this.outerHTML = 'Crashed'\">x</div>",
        "new",
    ),
    "fill limited": ("<input aria-label=It maxlength=2>", "new"),
    "type": ('<input aria-label=It value=new onkeydown="return false">', "new"),
    "check": (
        """<input type=checkbox aria-label=It
        onchange="fetch('/report.js?delay_ms=300').then(() => this.checked = false)">""",
        None,
    ),
    "select": (
        "<select aria-label=It onchange='setTimeout(() => this.value = `a`, 300)'><option>a<option>b</select>",
        "b",
    ),
    "select ignored": (
        """<input role=combobox aria-label=It aria-controls=list oninput="list.hidden = false">
        <ul id=list role=listbox hidden><li role=option>Oslo</ul>""",
        "Oslo",
    ),
    "select hinted": (
        """<div><small>Such as Oslo</small><div role=combobox tabindex=0 aria-label=It onclick="list.hidden = false">None</div></div>
        <ul id=list role=listbox hidden onclick="this.hidden = true"><li role=option>Oslo</ul>""",
        "Oslo",
    ),
}


@pytest.mark.parametrize("way", UNDONE)
def test_a_value_that_does_not_stay_is_a_failure(lopper, way):
    html, text = UNDONE[way]
    lopper.show(html)
    action, ref = way.split()[0], lopper.ref("It")
    arguments = [text, ref] if action == "type" else [ref, text] if text else [ref]
    assert lopper(action, *arguments)["verdict"] == "failed"


def test_a_change_that_is_taken_back_or_only_redrawn_is_no_effect(lopper):
    lopper.show("""<button onclick="this.textContent = 'Liked'; setTimeout(() => this.textContent = 'Like', 500)">Like</button>
        <p onclick="this.innerHTML = this.innerHTML"><button>Redraw</button></p>""")
    result = lopper("click", lopper.ref("Like"))
    assert (result["verdict"], "Liked" in result["reason"]) == ("no_effect", True)
    assert lopper("click", lopper.ref("Redraw", "button"))["verdict"] == "no_effect"


def test_what_scrolling_to_the_target_sets_off_is_no_effect(lopper):
    lopper.show(f"""<div style="height: 3000px"></div><button id=go>Go</button>{OUT}<script>
        new IntersectionObserver(([seen]) => seen.isIntersecting && fetch("/report.js?delay_ms=100")
          .then(() => say("More stories"))).observe(go)</script>""")
    assert lopper("click", lopper.ref("Go"))["verdict"] == "no_effect"


def test_effects_that_change_no_text_are_seen(lopper):
    lopper.show("""<style>.dark { background: silver }</style>
        <button onclick="document.body.classList.toggle('dark')">Theme</button>
        <button onclick="strip.scrollBy({left: 200, behavior: 'smooth'})">Next</button>
        <button onclick="count.stepUp()">More</button><input id=count type=number value=1 aria-label=Count>
        <button onclick="list.append(list.firstChild)">Sort</button><ol id=list><li>Pear</li><li>Apple</li></ol>
        <div id=strip style="width: 200px; overflow: auto"><div style="width: 900px">Strip</div></div>""")
    for name, change in {"Next": "scrolled", "More": "2", "Sort": "reordered", "Theme": "appearance"}.items():
        result = lopper("click", lopper.ref(name))
        assert result["verdict"] == "ok" and change in result["changes"], (name, result)


def test_a_form_that_the_browser_refuses_to_send_fails_with_its_message(lopper):
    lopper.show("<form action=/report><label>Email <input type=email required name=v></label><button>Send")
    result = lopper("click", lopper.ref("Send"))
    assert result["verdict"] == "failed" and "invalid Email" in result["changes"]
    lopper("fill", lopper.ref("Email"), "ann")
    assert lopper("press", "Enter")["verdict"] == "failed"


def test_an_action_ends_on_a_page_that_it_sets_moving_for_good(lopper):
    lopper.show(f"<button onclick='setInterval(() => say(Date.now()), 30)'>Start</button>{OUT}")
    assert lopper("click", lopper.ref("Start"), seconds=10)["verdict"] == "ok"


def test_a_ref_does_not_follow_its_row_to_another_record(lopper, pages):
    lopper.show("""<table id=rows></table><button onclick="draw(['Dora', 'Emil', 'Finn'])">Next</button><script>
        rows.innerHTML = [1, 2, 3].map(n => `<tr><td>${n}<td><td>Member<td><button>Remove</button>`).join("");
        const draw = names => names.forEach((name, i) => rows.rows[i].cells[1].textContent = name);
        rows.onclick = event => report(event.target.closest("tr").cells[1].textContent);
        draw(["Ann", "Bert", "Cleo"])</script>""")
    remove_ann = lopper.ref("Remove")
    assert "|1|Dora|Member|" in lopper("click", lopper.ref("Next"))["changes"]
    assert lopper("click", remove_ann)["verdict"] == "failed"
    assert not pages.reported("Dora", 0.1)


def test_a_ref_outlives_the_opening_and_closing_of_its_menu(lopper):
    lopper.show("""<table><tr><td><a href=#1>Spring</a><ul><li><button onclick="m.hidden = !m.hidden">More</button>
        <div id=m hidden><a href=#e>Edit</a> <a href=#d>Delete</a></div></ul><td>Article</table>""")
    more = lopper.ref("More")
    assert [lopper("click", more)["verdict"] for _ in range(3)] == ["ok"] * 3


def test_the_result_is_seen_once_a_backdrop_has_faded(lopper):
    lopper.show(f"""{OUT}<div id=back ontransitionend="this.remove()"
        style="position: fixed; inset: 0; background: #0008; transition: opacity .6s"></div>
        <div id=box role=dialog style="position: fixed; inset: 30%">
        <button onclick="say('Chosen'); box.remove(); back.style.opacity = 0">Home</button></div>""")
    assert "+ > Chosen" in lopper("click", lopper.ref("Home"))["changes"]
