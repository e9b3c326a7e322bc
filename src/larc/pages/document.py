"""One HTML file with its style, its scripts and its data. Users' text is only ever in the data."""

from __future__ import annotations

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError
from larc.scene.names import NO_GUESSES, Guesses, caption
from larc.scene.scene import Scene

_STATIC = Path(__file__).parent / "static"
_MOST_POINTS = 250_000


def require_page_path(path: Path) -> None:
    """Before any work is done; and so that a slip cannot overwrite the user's data."""
    if path.suffix.lower() not in (".html", ".htm") or not path.parent.is_dir():
        raise LarcError(f"{path}: a page's name must end in .html, in a folder that exists")


def document(name: str, data: Any, is_live: bool = False) -> str:
    """`name` is that of a body and a script in `static/`. Only a live page may call its server."""
    style, body, *scripts = (
        (_STATIC / file).read_text(encoding="utf-8") for file in ("style.css", f"{name}.html", "room.js", f"{name}.js")
    )
    script = "\n".join(scripts)
    policy = f"default-src 'none'; img-src data:; style-src {_hash(style)}; script-src {_hash(script)}"
    written = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}{"; connect-src 'self'" * is_live}">
<link rel="icon" href="data:,"><title>larc</title><style>{style}</style></head>
<body>{body}<script id="data" type="application/json">{written}</script><script>{script}</script></body></html>
"""


def room_data(
    scene: Scene, guesses: Guesses = NO_GUESSES, with_points: bool = True, middle_of: Scene | None = None
) -> dict[str, Any]:
    """In metres with z up, about the room's middle. A page knows objects by their positions."""
    boxes, middle = scene.boxes, room_middle(middle_of or scene)
    data: dict[str, Any] = {
        "id": scene.id,
        "names": [caption(item, guesses) for item in scene.objects],
        "boxes": np.column_stack([boxes.center - middle, boxes.size, boxes.yaw]).round(3).tolist(),
    }
    if scene.points and with_points:
        shown = scene.points.without_ceiling().sample(_MOST_POINTS)
        data["points"] = base64.b64encode((shown.xyz - middle).astype("<f4").tobytes()).decode()
        data["colors"] = None if shown.rgb is None else base64.b64encode(shown.rgb.tobytes()).decode()
    return data


def room_middle(scene: Scene) -> np.ndarray:
    return (scene.boxes.center.min(0) + scene.boxes.center.max(0)) / 2


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
