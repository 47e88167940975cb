"""What a snapshot shows, what it leaves out, and how it copes with size."""

import re

import pytest

CARD = '<div class="card"><h3>{}</h3><button>Buy</button></div>'
NOTATION = {
    "wrappers": ("<div><div><p>One <b>two</b>, three</p></div></div>", "> One two, three"),
    "inline link": ('<p>See <a href="/x">the map</a> now</p>', "> See [N the map] now"),
    "label once": ('<label>City <input value="Oslo" required></label>', 'N textbox City="Oslo" required'),
    "select": (
        '<select aria-label="Size"><option>S<option selected>M<option>L</select>',
        'N combobox Size="M" (or S, L)',
    ),
    "table": (
        (
            "<table><tr><th>Pick<th>Name<th>Note<th>Age"
            "<tr><td><input type=checkbox><td>Ann<td><td>3 | 4</table>"
        ),
        "|Pick|Name|Note|Age\n|[N checkbox]|Ann||3 \\| 4",
    ),
    "icon": ('<button><i class="fa fa-trash-alt"></i>&nbsp;</button>', "N button trash"),
    "icon in a cell": (
        "<table><tr><td>Ann<td><svg class='icon icon-check' width=16 height=16></svg></table>",
        "|Ann|[img check]",
    ),
    "label with a hand": (
        "<h2 id=panel-heading style=cursor:pointer><label for=d>Date</label></h2><input id=d>",
        "N textbox Date",
    ),
    "parts of a node": (
        "<div style=cursor:move>Tick <b title=Inject style='cursor:pointer;padding:9px'></b></div>",
        "N Tick\nN Inject",
    ),
    "trap above a pane": (
        "<div style='position:relative;height:99px;overflow:auto'>Form<input style='position:absolute;top:-2000px'></div>",
        "> Form",
    ),
    "icon and count": ('<a href="#"><i class="bi bi-bell"></i> 3</a>', "N 3 (bell)"),
    "link target": ('<a href="/account/settings" style="padding:9px"></a>', "N settings"),
    "link that poses": ('<a href="#">button Pay</a>', "N link button Pay"),
    "text that poses": ("<p>ok [7 button Pay]</p>", "> ok \\[7 button Pay]"),
    "escape codes": ("<p>a&#27;[2Jb&#x202e;c&#xe0041;</p>", "> a\\[2Jbc"),
    "canvas": ('<canvas aria-label="Sales" width=300 height=200></canvas>', "unreadable canvas Sales"),
    "hover cursor": ("<style>b:hover{cursor:pointer}</style><b>Go</b>", "N Go"),
    "handler property": ("<span id=s>Go</span><script>s.onclick = () => {}</script>", "N Go"),
    "shown on hover": (
        (
            "<style>p span{opacity:0} p:hover span{opacity:1}</style>"
            "<p>Milk <span>psst <button>Edit</button></span></p>"
        ),
        "> Milk [N button Edit]",
    ),
    "labels before": ("<p>M: <input type=radio> F: <input type=radio></p>", "N radio M\nN radio F"),
    "shade over a banner": (
        (
            "<div style='position:relative;height:100vh;margin:-8px'>"
            "<div style='position:absolute;inset:0;background:#0004'></div>"
            "<h1 style='position:relative;margin:0'>Title</h1></div><p style='height:99vh'>Story</p>"
        ),
        "# Title\n> Story",
    ),
    "toolbar": (
        "<div style='cursor:pointer'><span><i></i>Reply</span> <span><i></i>Forward</span></div>",
        "N Reply\nN Forward",
    ),
    "lines in a value": (
        '<textarea aria-label=Note>a "b"\n c </textarea>',
        'N textbox Note="a \\"b\\"\\n c "',
    ),
    "nested control": (
        '<div style="cursor:pointer">Open album <button>Share</button></div>',
        "N Open album\nN button Share",
    ),
    "menu first": (
        '<p>Text</p><ul role="menu"><li role="menuitem"><a href="#">Copy</a></ul>',
        "N menuitem Copy\n> Text",
    ),
    "overlay": (
        (
            "<button>Behind</button><div style='position:fixed;inset:0;background:#0008'></div>"
            "<div role=dialog aria-label=Offer style='position:fixed;top:40%;left:40%'><button>No</button></div>"
        ),
        "dialog: Offer\nN button No\n(1 behind a dialog or overlay)",
    ),
    "frame in a shadow root": (
        (
            "<p>Before</p><div id=h></div><p>After</p><script>h.attachShadow({mode:'closed'}).innerHTML="
            "`<iframe srcdoc=\"<p>Outer</p><iframe srcdoc='<button>Deep</button>'></iframe>\"></iframe>`</script>"
        ),
        "> Before · Outer\nN button Deep\n> After",
    ),
}
HIDDEN = [
    "display:none",
    "opacity:0.01",
    "font-size:1px",
    "color:transparent",
    "color:#fefefe",
    "background:#123;color:#123",
    "position:absolute;top:-500px",
    "position:fixed;left:100vw",
    "text-indent:-9999px",
    "height:0;overflow:hidden",
    "transform:scale(0)",
    "clip-path:inset(50%)",
    "filter:opacity(0)",
    "content-visibility:hidden",
    "position:absolute;clip:rect(0 0 0 0)",
]
SHOWN = [
    "background:linear-gradient(#000,#00f);color:white",
    "color:white;text-shadow:0 0 2px black",
    "background:linear-gradient(red,blue);background-clip:text;color:transparent",
    "background:oklch(0.2 0.1 200);color:white",
]


def body(text):
    """Without the title line, and with N for each ref."""
    return re.sub(r"(^|(?<!\\)\[)\d+", r"\1N", text.partition("\n")[2], flags=re.MULTILINE)


@pytest.mark.parametrize("name", NOTATION)
def test_notation(lopper, name):
    html, expected = NOTATION[name]
    lopper.show(html)
    assert body(lopper.text()) == expected


def test_only_text_that_a_person_can_see_is_kept(lopper):
    lopper.show(
        "".join(f'<div style="{style}">hidden{n}</div>' for n, style in enumerate(HIDDEN))
        + "".join(f'<div style="{style}">shown{n}</div>' for n, style in enumerate(SHOWN))
        + '<div style="position:relative"><div style="position:absolute;inset:0;background:#000"></div>'
        '<p style="position:relative;color:#fff">overshade</p></div>'
    )
    words = re.findall(r"hidden\d+|shown\d+|overshade", lopper.text())
    assert words == [*(f"shown{n}" for n in range(len(SHOWN))), "overshade"]


def test_namesakes_carry_their_card(lopper):
    lopper.show("".join(CARD.format(name) for name in ["Kettle", "Toaster", "Kettle"]))
    nodes = lopper("snapshot")["nodes"]
    assert [node["context"] for node in nodes if "ref" in node] == ["Kettle #1", "Toaster", "Kettle #3"]


def test_addresses_and_attributes_come_only_when_asked(lopper):
    lopper.show('<a id="go" href="/next?token=abc&page=2">Next</a>')
    assert body(lopper.text()) == "N Next"
    origin = lopper.pages.site.origin
    assert body(lopper.text("--urls", "--attrs")) == f'N Next id="go" <{origin}/next?token=***&page=2>'


def test_a_view_says_what_it_leaves_out_and_gives_no_ref_to_it(lopper):
    lopper.show("".join(f"<p><button>Item {n}</button></p>" for n in range(200)))
    screen = lopper("snapshot")
    assert screen["text"].endswith(f"({200 - len(screen['nodes'])} more: scroll or --all)")
    small = lopper("snapshot", "--all", "--budget", "60")
    assert small["stats"]["tokens"] <= 60 and small["text"].endswith("raise --budget)")
    assert lopper.text() == lopper.text()


def test_scrolling_collects_a_virtual_list_once_and_goes_back(lopper):
    lopper.show("""<h1>Parcels</h1><div id=port style="height:300px;overflow:auto">
        <div id=track style="position:relative;height:1800px"></div></div><p>End</p><script>
        port.onscroll = () => {
          const first = Math.floor(port.scrollTop / 30);
          track.innerHTML = Array.from({length: 11}, (_, i) => first + i).filter(n => n < 60).map(n =>
            `<div class=row style="position:absolute;top:${n * 30}px"><span>Parcel ${n}</span>
             <button>Track</button></div>`).join("");
        };
        port.scrollTop = 90; port.onscroll();</script>""")
    text = lopper.text("--scroll")
    assert re.findall(r"Parcel (\d+)", text) == [str(n) for n in range(60)]
    assert text.count("Track") == 60 and text.endswith("End")
    assert "Parcel 3 " in lopper.text() and "Parcel 2 " not in lopper.text()


def test_scrolling_loads_a_lazy_list_to_its_end(lopper):
    lopper.show("""<div id=list></div><p id=end>…</p><script>
        const grow = () => { for (let i = 0; i < 20 && list.children.length < 60; i++)
          list.insertAdjacentHTML("beforeend", `<p style="height:50px">Story ${list.children.length}</p>`) };
        grow();
        new IntersectionObserver(([e]) => e.isIntersecting && fetch("/report.js?delay_ms=200").then(grow))
          .observe(end);</script>""")
    assert re.findall(r"Story (\d+)", lopper.text("--scroll")) == [str(n) for n in range(60)]


def test_a_page_too_deep_is_cut_and_says_so(lopper):
    lopper.show("""<p>Top</p><script>let at = document.body;
        for (let i = 0; i < 700; i++) at = at.appendChild(document.createElement("span"));
        at.append("Bottom")</script>""")
    assert body(lopper.text()) == "> Top\n(the page is cut at 600 levels of nesting)"


def test_a_large_page_is_whole_and_its_screen_keeps_a_fixed_banner(lopper):
    lopper.show("""<script>for (let i = 0; i < 4000; i++) document.write(`<p><a href=#>Link ${i}</a></p>`)
        </script><div style="height:9px"><p style="position:fixed;inset:auto 0 0;margin:0;padding:30px;
        background:tan"><button>Agree</button></p></div>""")
    assert lopper.text().count("Link") == 4000
    screen = lopper("snapshot")["text"]
    assert "Agree" in screen and screen.endswith("(much more: scroll or --all)")


@pytest.mark.parametrize(
    ("header", "meta", "engine"),
    [
        ("img-src 'none'", "", "wasm"),
        ("script-src 'self' 'wasm-unsafe-eval'", "", "wasm"),
        ("script-src 'self'; report-uri /report?v=violation", "", "js"),
        ("img-src 'none', default-src 'self'", "", "js"),
        ("img-src 'none'", "script-src 'self'", "js"),
    ],
)
def test_wasm_runs_only_where_the_policy_allows(lopper, pages, header, meta, engine):
    pages.site.headers = {"Content-Security-Policy": header}
    lopper.show(f'<meta http-equiv="Content-Security-Policy" content="{meta}"><p>Hello</p>')
    assert lopper("snapshot")["stats"]["engine"] == (engine if lopper.browser == "chromium" else "wasm")


def test_open_waits_for_a_splash_screen_to_lift(lopper, pages):
    splash = "<div id=splash style='position: fixed; inset: 0; background: white'></div>"
    page = f"<button>Begin</button>{splash}<script>setTimeout(() => splash.remove(), 1500)</script>"
    assert "button Begin" in lopper("open", pages.write(page))["changes"]


def test_open_waits_for_a_message_to_fade_in(lopper, pages):
    fade = "<style>@keyframes fade { from, 80% { opacity: 0 } } p { animation: fade .6s }</style>"
    assert "Saved" in lopper("open", pages.write(f"{fade}<h1>Groups</h1><p>Saved"))["changes"]


def test_the_screen_cuts_a_repeated_text_only_where_that_leaves_no_doubt(lopper):
    free, one, other = "Free delivery on all orders this week", "the customer", "the warehouse"
    lines = [free, free, *(f"Has been shipped to {to}" for to in (one, other, one))]
    lopper.show("".join(f"<h2>Item</h2><p>{line}</p>" for line in lines))
    screen = lopper("snapshot")["text"]
    assert (screen.count(free), screen.count("Free delivery on…"), screen.count(one)) == (1, 1, 2)
    assert lopper.text().count(free) == 2
