"""Turning scans into scenes."""

from pathlib import Path
from typing import Annotated

import typer

import larc
from larc.app.options import (
    DetectorFile,
    Device,
    Look,
    LookModel,
    ModelName,
    Overwrite,
    Scale,
    Units,
    Up,
    read_room,
)
from larc.app.printing import printable


def detect(
    scan: Annotated[Path, typer.Argument(help="A scan: .ply, .pcd, .glb, ...")],
    out: Annotated[Path, typer.Option(help="The scene file to write: .json or .jsonl.")],
    up: Up = None,
    units: Units = None,
    scale: Scale = None,
    detector: DetectorFile = None,
    model: ModelName = "default",
    image: Annotated[Path | None, typer.Option(help="Draw the scan and its boxes.")] = None,
    overwrite: Overwrite = False,
    device: Device = None,
    look: Look = False,
    look_model: LookModel = None,
) -> None:
    """Find the objects in a scan, guess their names, and write them as a scene file to inspect, correct and label."""
    from larc.formats.writers import require_scene_path, write_scenes
    from larc.scene.names import object_name

    require_scene_path(out, overwrite)
    scene = read_room(scan, look, look_model, up=up, units=units, scale=scale, detector=detector, device=device)
    guesses = larc.load(model).guesses(scene)
    if image:
        from larc.app import picture

        picture.draw(scene, None, image, guesses)
    write_scenes(out, [scene], guesses)
    for item in scene.objects:
        center = ", ".join(f"{value:.2f}" for value in item.center)
        print(printable(f"{object_name(item, guesses)} at ({center})"))
    print(out)


def import_scans(
    source: Annotated[
        Path, typer.Argument(help="A ScanNet release folder, or a folder of _vert.npy and _ins_label.npy pairs.")
    ],
    out: Annotated[
        Path, typer.Option(help="The scene file to write (.json, .jsonl), or a folder for scenes.jsonl and points/.")
    ],
    points: Annotated[
        Path | None, typer.Option(help="A folder in which to write each scan, with its object ids.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Turn annotated ScanNet scans into scenes."""
    from larc.formats.writers import write_import

    if not out.suffix:
        out, points = out / "scenes.jsonl", points or out / "points"
    count, unannotated = write_import(source, out, points, overwrite)
    left_out = f"; left out {len(unannotated):,} with no annotations, such as {unannotated[0]}" if unannotated else ""
    print(f"{out}: {count:,} rooms{left_out}")
