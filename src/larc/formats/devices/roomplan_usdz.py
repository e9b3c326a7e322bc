"""RoomPlan's USDZ exports: parametric, mesh or model. They hold the JSON's boxes and sections, without attributes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError, optional
from larc.formats.devices import roomplan
from larc.formats.devices.parts import Fields, require_few
from larc.scene.geometry import Array

USD_SUFFIXES = (".usdz", ".usda", ".usdc", ".usd")
_ELEMENT = re.compile(r"([A-Za-z_]*[A-Za-z])_?\d+")  # `Chair0`
_SURFACES = ("wall", "door", "window", "opening", "floor")
_RUN_TOGETHER = {"washerdryer": "washerDryer"}


def scene_fields(path: Path) -> Fields:
    usd, geometry, errors = (optional(f"pxr.{name}", "usd") for name in ("Usd", "UsdGeom", "Tf"))
    path.stat()
    try:
        stage = usd.Stage.Open(str(path.resolve()))
    except errors.ErrorException:
        raise LarcError(f"the file is cut short, damaged or not {path.suffix[1:].upper()}") from None
    capture: dict[str, list[Fields]] = defaultdict(list)
    seen = set()
    # An export may hold each element twice: as a box, and as a mesh.
    for prim in sorted(_elements(stage.GetPseudoRoot()), key=lambda prim: "Parametric" not in str(prim.GetPath())):
        name = re.sub(r"_?\d+$", "", prim.GetName())
        if prim.GetParent().GetName().startswith("Section"):
            capture["sections"].append({"label": name, "center": _world(prim, geometry)[3, :3]})
            continue
        shapes = [its for its in usd.PrimRange(prim, usd.TraverseInstanceProxies()) if its.IsA(geometry.Gprim)]
        identifier = prim.GetCustomDataByKey("UUID") or prim.GetName()
        if shapes and identifier not in seen:
            seen.add(identifier)
            require_few(len(seen))
            kind, details = _category(str(prim.GetCustomDataByKey("Category") or name))
            element = {"identifier": identifier, "category": {kind: details}} | _box(shapes, geometry, usd)
            capture[f"{kind}s" if kind in _SURFACES else "objects"].append(element)
    if not seen:
        raise LarcError("this is no RoomPlan export; to have its objects detected, save the mesh as GLB, OBJ or PLY")
    fields = roomplan.scene_fields(capture)
    if geometry.GetStageUpAxis(stage) != "Y" or (
        geometry.StageHasAuthoredMetersPerUnit(stage) and geometry.GetStageMetersPerUnit(stage) != 1
    ):
        raise LarcError(
            "RoomPlan writes metres with y up, and this file does not; use the export as the phone wrote it"
        )
    return fields


def _elements(parent: Any) -> Iterator[Any]:
    """What has a category, or is named like `Chair0` in one of RoomPlan's groups."""
    for prim in parent.GetChildren():
        in_group = parent.GetName().endswith("_grp") and _ELEMENT.fullmatch(prim.GetName())
        if in_group or prim.GetCustomDataByKey("Category"):
            yield prim
        else:
            yield from _elements(prim)


def _category(written: str) -> tuple[str, Fields]:
    """Such as `Chair`, or `Door(Isopen: False)`."""
    name, _, details = written.partition("(")
    name = name[:1].lower() + name[1:]
    return _RUN_TOGETHER.get(name, name), {"isOpen": "true" in details.lower()} if "open" in details.lower() else {}


def _box(shapes: list[Any], geometry: Any, usd: Any) -> Fields:
    """Round the shapes, along the axes of the first. USD's matrices have a row for each axis."""
    x, y, z = _world(shapes[0], geometry)[:3, :3]
    z = z if z.any() else np.cross(x, y)  # a surface may have no thickness
    axes = np.array([axis / np.linalg.norm(axis) for axis in (x, y, z)])
    corners = []
    for shape in shapes:
        extent = geometry.Boundable.ComputeExtentFromPlugins(geometry.Boundable(shape), usd.TimeCode.Default())
        if not extent:
            raise LarcError(f"{shape.GetPath()} has no points")
        world = _world(shape, geometry)
        corners.append((np.array([*product(*np.array(extent).T)]) @ world[:3, :3] + world[3, :3]) @ axes.T)
    low, high = np.concatenate(corners).min(0), np.concatenate(corners).max(0)
    transform = np.eye(4)
    transform[:3, :3], transform[3, :3] = axes, (low + high) / 2 @ axes
    return {"transform": transform, "dimensions": high - low}


def _world(prim: Any, geometry: Any) -> Array:
    return np.array(geometry.XformCache().GetLocalToWorldTransform(prim))
