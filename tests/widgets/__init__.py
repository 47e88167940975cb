"""Pages made of real widget libraries from npm."""

import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
BUNDLE = HERE.parent / "node_modules" / ".cache" / "widgets"
NAMES = [
    *["react", "vue", "mui", "radix", "react-select", "flatpickr", "shoelace", "sortable"],
    *["prosemirror", "lexical", "quill", "codemirror"],
]
PAGE = """<!doctype html><meta charset="utf-8"><title>Widgets</title><link rel="stylesheet" href="main.css">
<script src="/report.js"></script><body><script src="main.js"></script>"""


def install(folder: Path) -> str:
    """Puts the page in a served folder, and returns its path there. `?NAME` chooses the widget."""
    script = BUNDLE / "main.js"
    sources = [*HERE.glob("*.js*"), HERE.parent / "package.json"]
    if not script.exists() or script.stat().st_mtime < max(file.stat().st_mtime for file in sources):
        esbuild = HERE.parent / "node_modules" / ".bin" / "esbuild"
        options = ["--bundle", "--minify", "--jsx=automatic", "--log-level=error", f"--outdir={BUNDLE}"]
        subprocess.run([esbuild, HERE / "main.js", *options], check=True)
        (BUNDLE / "index.html").write_text(PAGE)
    shutil.copytree(BUNDLE, folder / "widgets", dirs_exist_ok=True)
    return "widgets/index.html"
