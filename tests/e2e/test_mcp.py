"""`lopper mcp`, driven by the official Python client."""

import asyncio
import base64
import json
import os
import re
from contextlib import asynccontextmanager

from corpus import qwen_token_counter
from mcp import ClientSession, StdioServerParameters, stdio_client
from product import COMMAND


@asynccontextmanager
async def connected(env, *options):
    server = StdioServerParameters(command=COMMAND, args=["mcp", *options], env=env)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


async def call(session, tool, fails=False, progress_callback=None, **arguments):
    result = await session.call_tool(f"browser_{tool}", arguments, progress_callback=progress_callback)
    text = result.content[0].text
    assert bool(result.is_error) == fails, text
    return text


def ref(text, control):
    return int(re.search(rf"(\d+) {control}", text)[1])


def test_starts_before_the_browser_with_small_annotated_tools(tmp_path):
    async def talk():
        async with connected({**os.environ, "LOPPER_HOME": str(tmp_path)}) as session:
            tools = (await session.list_tools()).tools
            described = [[tool.name, tool.description, tool.input_schema] for tool in tools]
            assert qwen_token_counter()(json.dumps(described, separators=(",", ":"))) < 1500
            assert all(tool.annotations.read_only_hint is not None for tool in tools)
            assert "lopper launch" in await call(session, "snapshot", fails=True)
            assert "ref from a snapshot" in await call(session, "click", fails=True, ref=[1])

    asyncio.run(talk())


def test_each_client_has_its_tab_and_actions_answer_with_a_diff(lopper, pages):
    form = "<h1>{}</h1><form onsubmit='report(q.value); return false'><input name=q aria-label=Search></form>"
    toggle = "<button onclick='this.after(`Shown`)'>More</button>"

    async def talk():
        async with connected(lopper.env) as one, connected(lopper.env) as two:
            first = await call(one, "navigate", url=pages.write(form.format("First") + toggle))
            await call(two, "navigate", url=pages.write(form.format("Second")))
            changes = await call(one, "click", ref=f"e{ref(first, 'button More')}")
            assert changes.startswith("ok\n+") and "Shown" in changes and "First" not in changes
            await one.call_tool("browser_type", {"ref": ref(first, "textbox"), "text": "elm", "submit": True})
            assert pages.reported("elm")
            assert "Second" in await call(two, "snapshot")
            assert "First" in await call(one, "snapshot")
            await call(two, "tabs", action="close")

    asyncio.run(talk())


def test_a_client_can_neither_allow_a_site_nor_confirm(lopper, pages):
    url = pages.write("<button onclick='report(`gone`); this.remove()'>Delete account</button>")

    async def talk():
        async with connected(lopper.env) as session:
            elsewhere = url.replace("127.0.0.1", "localhost")
            assert "lopper allow" in await call(session, "navigate", fails=True, url=elsewhere)
            button = ref(await call(session, "navigate", url=url), "button")
            assert "consent" in await call(session, "click", fails=True, ref=button)
            await call(session, "click", fails=True, ref=button, yes=True)
            assert not pages.site.reports
        async with connected(lopper.env, "--yes") as session:
            await call(session, "click", ref=ref(await call(session, "navigate", url=url), "button"))
            assert pages.reported("gone")

    asyncio.run(talk())


def test_paging_progress_and_cancelling(lopper, pages):
    last = pages.write("<main><h1>Two</h1><p>The end of it all.</main>")
    lines = "".join(f"<p>Paragraph {number} of a very long article about trees." for number in range(900))
    notes = []

    async def hear(progress, total, message):
        notes.append(message)

    async def talk():
        async with connected(lopper.env) as session:
            await call(session, "navigate", url=pages.write(f"<main>{lines}</main><a href={last}>Next</a>"))
            text = await call(session, "read", pages=2, progress_callback=hear)
            assert len(text) < 21_000 and notes
            while text.endswith("browser_more)"):
                text += await call(session, "more")
            assert re.findall(r"Paragraph (\d+) ", text) == [str(number) for number in range(900)]
            assert "The end of it all." in text

            waiting = asyncio.create_task(call(session, "wait_for", text="never", seconds=60))
            while not lopper("status")["busy"]:
                await asyncio.sleep(0.05)
            waiting.cancel()
            await asyncio.wait_for(call(session, "snapshot"), 10)

    asyncio.run(talk())


def test_a_screenshot_is_of_the_working_tab_and_masked(lopper, pages):
    colours = {"page": "#0f0", "allowed": "#00f", "secret": "#f00"}
    inner = {name: pages.write(f"<body style='background:{colour}'>") for name, colour in colours.items()}
    red = "style='background:#f00;color:#f00'"
    url = pages.write(f"""<body style='background:#0f0'>
        <input type=password value=hunter2 {red}> <input aria-label='Card number' {red}>
        <p><span {red}>4242 4242 4242 4242</span></p>
        <iframe src='{inner["allowed"]}'></iframe>
        <iframe src='{inner["secret"].replace("127.0.0.1", "localhost")}'></iframe>
        <iframe srcdoc="<input type=password {red}>"></iframe>
        <dialog id=cover style='margin-top:400px'>In front</dialog><script>cover.showModal()</script>
        <style>::backdrop {{ background: none }}</style>""")

    async def talk():
        async with connected(lopper.env) as session, connected(lopper.env) as other:
            await call(session, "navigate", url=url)
            await call(other, "navigate", url=inner["secret"])
            result = await session.call_tool("browser_take_screenshot", {})
            assert not result.is_error, result.content[0].text
            await call(other, "tabs", action="close")
            return result.content[0].data

    (pages.folder / "shot.png").write_bytes(base64.b64decode(asyncio.run(talk())))
    lopper.show("""<img src=shot.png onload="
        const context = new OffscreenCanvas(this.width, this.height).getContext('2d');
        context.drawImage(this, 0, 0);
        const seen = new Set(new Uint32Array(context.getImageData(0, 0, this.width, this.height).data.buffer));
        report([0xff0000ff, 0xff00ff00, 0xffff0000, 0xff000000].map((colour) => seen.has(colour)))">""")
    red_green_blue_black = pages.site.await_report(lambda report: "," in report, 5)
    assert red_green_blue_black == "false,true,true,true"
