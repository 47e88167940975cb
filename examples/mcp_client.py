#!/usr/bin/env python3
"""Signs in to examples/shop.py and creates an invoice, through `lopper mcp`.

pip install mcp
examples/shop.py &
lopper launch --headless &
lopper allow 127.0.0.1
lopper secret add password --site 127.0.0.1 --env SHOP_PASSWORD
SHOP_PASSWORD=correct-horse examples/mcp_client.py
"""

import asyncio
import os
import re
import sys
from typing import Any

from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.types import TextContent


def ref(page: str, control: str) -> int:
    """A control stands after its ref: `3 button Sign in`."""
    found = re.search(rf"(\d+) {re.escape(control)}", page)
    if not found:
        sys.exit(f"the page has no {control}")
    return int(found[1])


async def main(shop: str) -> None:
    # Without --yes, a step that may send or pay waits for the user to agree in the browser.
    server = StdioServerParameters(command="lopper", args=["mcp", "--yes"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()

        async def call(tool: str, **arguments: Any) -> str:
            result = await session.call_tool(f"browser_{tool}", arguments)
            text = "".join(block.text for block in result.content if isinstance(block, TextContent))
            print(f"{tool} {arguments}\n{text}\n")
            if result.is_error:
                sys.exit(1)
            return text

        # Each answer shows what changed, so no snapshot is needed.
        page = await call("navigate", url=f"{shop}/login")
        await call("type", ref=ref(page, "textbox User"), text="ann")
        password = ref(page, "textbox Password")
        page = await call("type", ref=password, text="{{secret:password}}", submit=True)
        page = await call("click", ref=ref(page, "New invoice"))
        values = {"textbox Customer": "Willow Cafe", "textbox Amount": "48.50"}
        fields = [{"ref": ref(page, field), "text": text} for field, text in values.items()]
        await call("fill_form", fields=fields)
        await call("click", ref=ref(page, "button Create invoice"))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8765"))
