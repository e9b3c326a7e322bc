"""One HTML file with its style, its scripts and its data. Users' text is only ever in the data."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

from larc.errors import LarcError

_STATIC = Path(__file__).parent / "static"
_DRAWING = ("dom", "camera", "shapes", "points", "lettering", "controls", "room")
_SCRIPTS = {
    "viewer": (*_DRAWING, "answer", "editor", "corrections", "live", "viewer"),
    "report": (*_DRAWING, "report"),
}


def require_page_path(path: Path) -> None:
    """Before any work is done; and so that a slip cannot overwrite the user's data."""
    if path.suffix.lower() not in (".html", ".htm") or not path.parent.is_dir():
        raise LarcError(f"{path}: a page's name must end in .html, in a folder that exists")


def document(name: str, data: Any, is_live: bool = False) -> str:
    """`name` is that of a body in `static/`. Only a live page may call its server."""
    style, body = _static("style.css"), _static(f"{name}.html")
    script = "\n".join(_static(f"{part}.js") for part in _SCRIPTS[name])
    policy = f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}"
    written = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}{"; connect-src 'self'" * is_live}">
<link rel="icon" href="data:,"><title>larc</title><style>{style}</style></head>
<body>{body}<script id="data" type="application/json">{written}</script><script>{script}</script></body></html>
"""


def _static(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
