"""Serves this folder on a free port of this machine, and prints its address."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests out of the demo's output."""


server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(Path(__file__).parent)))
print(f"http://127.0.0.1:{server.server_port}/", flush=True)
server.serve_forever()
