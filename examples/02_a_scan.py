"""Find an object in a raw scan. Give a scan's path, or a made-up room is used."""

import sys
from pathlib import Path

import trimesh

import larc

folder = Path("runs/examples/scan")
folder.mkdir(parents=True, exist_ok=True)

scan = Path(sys.argv[1] if sys.argv[1:] else folder / "made-up-scan.ply")
if not sys.argv[1:]:
    boxes = larc.generate_room(2).objects
    trimesh.util.concatenate([trimesh.creation.box(box.size).apply_translation(box.center) for box in boxes]).export(
        scan
    )

scene = larc.read_scene(scan)  # up and units are worked out, and the objects are detected
answer = larc.load().ground(scene, "the table")
print(f"{len(scene)} objects; {answer.status}: {answer.object}")
(folder / "answer.html").write_text(answer.to_html(), encoding="utf-8")
print("to see it, open", folder / "answer.html")
