"""E57: every scan in the file, moved by its pose."""

from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError, optional
from larc.formats.scans.columns import require_count
from larc.formats.scans.parts import joined
from larc.scene.cloud import MAX_POINTS, Cloud, as_color_bytes
from larc.scene.geometry import Array

_CARTESIAN = "cartesianX", "cartesianY", "cartesianZ"
_SPHERICAL = "sphericalRange", "sphericalAzimuth", "sphericalElevation"
_COLORS = "colorRed", "colorGreen", "colorBlue"
_USUAL_COLOR_LIMITS = 1, 255, 65_535


def read(path: Path) -> Cloud:
    library = optional("pye57", "e57")
    with library.E57(str(path)) as file:
        headers = [file.get_header(index) for index in range(file.scan_count)]
        if sum(header.point_count for header in headers) > MAX_POINTS:
            raise LarcError(f"the cloud is over the limit of {MAX_POINTS:,} points")
        return joined([part for header in headers if header.point_count for part in _scan(library, file, header)])


def _scan(library: Any, file: Any, header: Any) -> list[Cloud]:
    """One scan's valid points: those with a colour, and those without."""
    is_cartesian = _CARTESIAN[0] in header.point_fields
    place, invalid = (_CARTESIAN, "cartesianInvalidState") if is_cartesian else (_SPHERICAL, "sphericalInvalidState")
    kinds = dict.fromkeys(place, "d") | dict.fromkeys(_COLORS, "f") | {invalid: "b", "isColorInvalid": "b"}
    fields = _fields(library, file, header, kinds)
    xyz = np.stack([fields[name] for name in place], 1)
    xyz = _posed(xyz if is_cartesian else _from_spherical(xyz), header.node)
    is_valid = fields.get(invalid, np.zeros(len(xyz))) == 0
    is_colored = is_valid & (fields.get("isColorInvalid", 0) == 0)
    if not (is_colored.any() and all(name in fields for name in _COLORS)):
        return [Cloud(xyz[is_valid])]
    rgb = np.stack([fields[name][is_colored] for name in _COLORS], 1)
    # The usual ranges show in the values, which is safer: writers often declare one and store another.
    limit = _number(header.node, "colorLimits/colorRedMaximum", 0)
    if limit not in _USUAL_COLOR_LIMITS and 0 < rgb.max() <= limit < _USUAL_COLOR_LIMITS[-1]:
        rgb /= limit
    return [Cloud(xyz[is_colored], as_color_bytes(rgb)), Cloud(xyz[is_valid & ~is_colored])]


def _fields(library: Any, file: Any, header: Any, kinds: dict[str, str]) -> dict[str, Array]:
    """pye57's own `read_scan` takes colours as bytes only, so the buffers are made here."""
    fields = {name: np.empty(header.point_count, kind) for name, kind in kinds.items() if name in header.point_fields}
    buffers = library.libe57.VectorSourceDestBuffer()
    for name, values in fields.items():
        buffers.append(library.libe57.SourceDestBuffer(file.image_file, name, values, len(values), True, True))
    reader = header.points.reader(buffers)
    try:
        require_count(header.point_count, reader.read())
    finally:
        reader.close()
    return fields


def _from_spherical(spherical: Array) -> Array:
    distance, azimuth, elevation = spherical.T
    level = distance * np.cos(elevation)
    return np.stack([level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)], 1)


def _posed(xyz: Array, scan: Any) -> Array:
    from scipy.spatial.transform import Rotation

    quaternion = [_number(scan, f"pose/rotation/{part}", 0) for part in "xyzw"]
    turned = xyz @ Rotation.from_quat(quaternion).as_matrix().T if any(quaternion[:3]) else xyz
    return turned + np.array([_number(scan, f"pose/translation/{axis}", 0) for axis in "xyz"])


def _number(node: Any, place: str, default: float) -> float:
    for name in place.split("/"):
        if not node.isDefined(name):
            return default
        node = node[name]
    return float(node.scaledValue() if hasattr(node, "scaledValue") else node.value())
