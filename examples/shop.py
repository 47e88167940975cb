#!/usr/bin/env python3
"""A small invoicing site behind a login, for the examples to work on. It prints its address.

The user is `ann` and the password `correct-horse`.
"""

import argparse
import secrets
from dataclasses import dataclass, field
from functools import partial
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

CUSTOMERS = ["Alder Farm", "Birch & Co", "Cedar Labs", "Elm Bakery", "Fir Media", "Hazel Ltd"]
CUSTOMERS += ["Larch Inn", "Maple Dental", "Oak Motors", "Pine School", "Rowan Press", "Yew Films"]
ROWS_A_PAGE = 8
STYLE = "body{font:16px system-ui;margin:2em}td,th{padding:.2em 1em}label{display:block;margin:1em 0}"


@dataclass
class Invoice:
    customer: str
    amount: str
    status: str = "Open"


@dataclass
class Shop:
    # Other class names, the rows in reverse and a banner: what a recipe has to survive.
    redesigned: bool = False
    session: str = field(default_factory=secrets.token_hex)
    invoices: list[Invoice] = field(
        default_factory=lambda: [Invoice(name, f"{90 + 35 * n}.00") for n, name in enumerate(CUSTOMERS)]
    )


class Handler(BaseHTTPRequestHandler):
    def __init__(self, shop: Shop, *args: Any) -> None:
        self.shop = shop
        super().__init__(*args)

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/login" or not self.signed_in():
            self.login_form()
        elif url.path == "/new":
            self.page(
                "New invoice",
                """<form method=post action=/new>
                <label>Customer <input name=customer required></label>
                <label>Amount <input name=amount required></label>
                <button>Create invoice</button></form>""",
            )
        else:
            self.listing(int(query.get("page", 1)))

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/login" and form == {"user": "ann", "password": "correct-horse"}:
            self.send_response(303)
            self.send_header("Set-Cookie", f"shop={self.shop.session}; HttpOnly; SameSite=Lax")
            self.send_header("Location", "/")
            self.end_headers()
        elif self.path == "/login" or not self.signed_in():
            self.login_form("<p role=alert>Wrong user or password.</p>")
        elif self.path == "/new":
            self.shop.invoices.append(Invoice(form["customer"], form["amount"]))
            self.page("Invoice created", f"<p>For {escape(form['customer'])}. <a href=/>Back</a>")
        else:
            invoice = self.shop.invoices[int(form["invoice"])]
            invoice.status = "Closed"
            self.page("Invoice closed", f"<p>For {escape(invoice.customer)}. <a href=/>Back</a>")

    def signed_in(self) -> bool:
        return f"shop={self.shop.session}" in self.headers.get("Cookie", "")

    def login_form(self, problem: str = "") -> None:
        self.page(
            "Sign in",
            f"""{problem}<form method=post action=/login>
            <label>User <input name=user></label>
            <label>Password <input name=password type=password></label>
            <button>Sign in</button></form>""",
        )

    def listing(self, page: int) -> None:
        shown = list(enumerate(self.shop.invoices))[(page - 1) * ROWS_A_PAGE : page * ROWS_A_PAGE]
        look = "x9f" if self.shop.redesigned else "invoice"
        rows = "".join(
            f"""<tr class={look}><td>{escape(it.customer)}<td>{escape(it.amount)}<td>{it.status}
            <td><form method=post action=/close>
            <button class={look}-button name=invoice value={number}>Close</button></form>"""
            for number, it in (reversed(shown) if self.shop.redesigned else shown)
        )
        more = page * ROWS_A_PAGE < len(self.shop.invoices)
        self.page(
            "Invoices",
            f"""<p><a href=/new>New invoice</a>
            <table><tr><th>Customer<th>Amount<th>Status<th>Action{rows}</table>
            {f'<a rel=next href="/?page={page + 1}">Next</a>' if more else ""}""",
        )

    def page(self, title: str, body: str) -> None:
        banner = """<aside>Welcome to our new look. <a href=/new>New invoice</a>
            <button onclick=this.parentNode.remove()>Close</button></aside>"""
        html = f"""<!doctype html><html lang=en><title>{title}</title><style>{STYLE}</style>
            {banner if self.shop.redesigned else ""}<main><h1>{title}</h1>{body}</main>"""
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(html.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Stays quiet."""


def server(shop: Shop, port: int = 0) -> ThreadingHTTPServer:
    return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, shop))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8765)
    parser.add_argument("--redesigned", action="store_true")
    options = parser.parse_args()
    listening = server(Shop(options.redesigned), options.port)
    print(f"http://127.0.0.1:{listening.server_port}", flush=True)
    listening.serve_forever()
