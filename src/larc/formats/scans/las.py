"""LAS and LAZ, in the units that their coordinate system declares."""

from contextlib import suppress
from math import isclose
from pathlib import Path
from typing import Any

import numpy as np

from larc.errors import LarcError, optional
from larc.formats.scans import columns
from larc.scene.axes import METRES_IN
from larc.scene.cloud import Cloud

# GeoTIFF keys, whose values are EPSG codes.
_PROJECTED_SYSTEM, _LINEAR_UNITS, _VERTICAL_SYSTEM, _VERTICAL_UNITS = 3072, 3076, 4096, 4099
_GEOGRAPHIC_SYSTEM = 2048
_SAME_UNIT = 1e-4  # the US survey foot is within this share of the foot
_WIDEST_IN_DEGREES = 0.1


def read(path: Path) -> Cloud:
    """Heights are brought into the units of x and y, where the file gives them others."""
    with optional("laspy", "las").open(path) as reader:
        header = reader.header
        if not header.are_points_compressed:
            held = (path.stat().st_size - header.offset_to_point_data) // header.point_format.size
            columns.require_count(header.point_count, held)
        across, upward = _metres_in_units(header)
        loaded = reader.read()
    xyz = np.stack([np.asarray(loaded[axis]) for axis in "xyz"], 1)
    if across and upward and not isclose(across, upward, rel_tol=_SAME_UNIT):
        xyz[:, 2] *= upward / across
    shape = loaded.point_format
    names = [name for name in ("red", "green", "blue") if name in shape.dimension_names]
    fields = {name: loaded[name] for name in (*names, *shape.extra_dimension_names)}
    parts = xyz, columns.colors(fields), columns.owners(fields)
    if (is_withheld := np.asarray(loaded.withheld, bool)).any():  # the format's mark for a deleted point
        return Cloud.checked(*(None if part is None else part[~is_withheld] for part in parts))
    return Cloud.checked(*parts)


def declared_units(path: Path) -> str | None:
    with optional("laspy", "las").open(path) as reader:
        across, upward = _metres_in_units(reader.header)
    if not (metres := across or upward):
        return None
    units = next((name for name, length in METRES_IN.items() if isclose(length, metres, rel_tol=_SAME_UNIT)), None)
    if units is None:
        raise LarcError(f"its coordinates are in units of {metres:.4g} m; export it in metres or feet")
    return units


def _metres_in_units(header: Any) -> tuple[float | None, float | None]:
    """The length of the horizontal and of the vertical unit, from WKT, or else from GeoTIFF keys."""
    records = [record for record in (*header.vlrs, *(header.evlrs or ())) if record.user_id == "LASF_Projection"]
    if not records:
        return None, None
    pyproj = optional("pyproj", "las")
    texts = [record.string for record in records if getattr(record, "string", "")]
    keys = {key.id: key.value_offset for record in records for key in getattr(record, "geo_keys", ())}
    codes = [keys.get(_PROJECTED_SYSTEM) or keys.get(_GEOGRAPHIC_SYSTEM), keys.get(_VERTICAL_SYSTEM)]
    lengths = {unit.code: unit.conv_factor for unit in pyproj.get_units_map("EPSG", "linear").values()}

    def from_systems(definitions: list[Any]) -> dict[bool, float]:
        """By whether the axis is the vertical one."""
        found: dict[bool, float] = {}
        for definition in filter(None, definitions):
            with suppress(pyproj.exceptions.CRSError):  # a system of the user's own declares nothing here
                system = pyproj.CRS(definition)
                if system.is_geographic:
                    _refuse_degrees(header)
                    continue
                found |= {axis.direction == "up": axis.unit_conversion_factor for axis in system.axis_info}
        return found

    by_key = {False: lengths.get(str(keys.get(_LINEAR_UNITS))), True: lengths.get(str(keys.get(_VERTICAL_UNITS)))}
    sources = from_systems(texts), by_key, from_systems(codes)
    across, upward = (next(filter(None, (source.get(is_up) for source in sources)), None) for is_up in (False, True))
    return across, upward


def _refuse_degrees(header: Any) -> None:
    """Some apps name WGS 84 over coordinates in metres, so the extent must bear it out."""
    if (header.maxs - header.mins)[:2].max() < _WIDEST_IN_DEGREES:
        raise LarcError("x and y are degrees of longitude and latitude; export it in a projected system, such as UTM")
