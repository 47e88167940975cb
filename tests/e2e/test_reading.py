"""`read` and `table`."""

ARTICLE = """<title>Herons</title><nav><a href="/">Home</a></nav><main><h1>Herons</h1>
<p>They <b>wade</b> in <a href="/marsh">marshes</a>, see <code>a*b</code> &lt;img&gt;.</p>
<ol><li>Stand<li>Strike<ul><li>Fast</ul></ol><blockquote>Patience.</blockquote>
<pre>if fish:
    <span>eat</span>()</pre><table><tr><th>Kind<th>Span<tr><td>Grey<td>1.8</table></main>
<footer>Imprint</footer>"""
MARKDOWN = """# Herons

They **wade** in marshes, see `a*b` \\<img>.

1. Stand
2. Strike
   - Fast

> Patience.

```
if fish:
    eat()
```

| Kind | Span |
| --- | --- |
| Grey | 1.8 |
"""


def test_read_gives_the_main_content_as_markdown(lopper):
    lopper.show(ARTICLE)
    assert lopper.run("read").stdout == MARKDOWN
    assert f"[marshes]({lopper.pages.site.origin}/marsh)" in lopper("read", "--urls")["text"]


def test_a_table_keeps_its_spans_and_defuses_formulas(lopper):
    lopper.show("""<table><tr><th rowspan=2>Name<th colspan=2>Score<tr><th>Home<th>Away
        <tr><td rowspan=2>Ann, B.<td>-1<td>=2+2<tr><td><td><input value=7></table>""")
    expected = 'Name,Score Home,Score Away\n"Ann, B.",-1,\'=2+2\n"Ann, B.",,7\n'
    assert lopper.run("table").stdout == expected
    assert lopper("table")["rows"][0] == ["Ann, B.", "-1", "=2+2"]


def test_cards_line_up_although_one_has_more(lopper):
    card = "<div class=card>{}<h3>{}</h3><p class=price>{}</p><button>Buy</button></div>"
    sale = "<p class=badge>Sale</p>"
    lopper.show(
        card.format("", "Kettle", "$9") + card.format(sale, "Pan", "$4") + card.format("", "Pot", "$6")
    )
    assert lopper("table")["rows"] == [["Kettle", "$9", ""], ["Pan", "$4", "Sale"], ["Pot", "$6", ""]]


def test_paging_follows_next_and_says_where_it_ended(lopper, pages):
    table = "<table><tr><th>A<th>B<tr><td>{}<td>x</table>"
    last = pages.write(table.format(2) + "<button disabled>Next</button>")
    lopper.show(table.format(1) + f'<a href="{last}">Next »</a>')
    result = lopper("table", "--pages", "5")
    assert result["rows"] == [["1", "x"], ["2", "x"]]
    assert result["note"] == "read 2 of 5 pages: there is no next page"


def test_a_page_without_a_table_says_so(lopper):
    lopper.show("<p>Nothing here</p>")
    done = lopper.run("table")
    assert (done.returncode, done.stdout) == (1, "") and "lopper read" in done.stderr
