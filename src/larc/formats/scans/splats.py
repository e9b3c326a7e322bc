"""Gaussian splats as a cloud: the centres of those that lie on surfaces."""

from collections.abc import Mapping

import numpy as np

from larc.errors import LarcError
from larc.formats.scans import columns
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array

_BASE_COLOR = ("fdc0 fdc1 fdc2",)
_FIRST_HARMONIC = 0.5 / np.sqrt(np.pi)
_LEAST_OPACITY = 0.25
_CORE = 5, 95  # percentiles on each axis
_NEIGHBOURS = 8
_REACH = 0.1  # of the core's diagonal
_SAMPLE = 20_000


def are_splats(fields: Mapping[str, Array]) -> bool:
    return "f_dc_0" in fields or {"opacity", "scale_0", "rot_0"} <= fields.keys()


def from_splats(fields: Mapping[str, Array]) -> Cloud:
    """The splats in their base colours, without the faint ones and those that float alone outside the room."""
    harmonics = columns.find(fields, _BASE_COLOR)
    rgb = columns.colors(fields) if harmonics is None else (0.5 + _FIRST_HARMONIC * harmonics).clip(0, 1)
    xyz = columns.positions(fields)
    is_solid = _opacity(fields["opacity"]) >= _LEAST_OPACITY if "opacity" in fields else np.ones(len(xyz), bool)
    if not is_solid.any():
        raise LarcError("all the Gaussian splats are nearly transparent; were they trained?")
    cloud = Cloud.checked(*(None if part is None else part[is_solid] for part in (xyz, rgb, columns.owners(fields))))
    return cloud[~_are_floaters(cloud.xyz)]


def _opacity(stored: Array) -> Array:
    """Trainers store log-odds. A few converters store the opacity itself."""
    return stored if 0 <= stored.min() <= stored.max() <= 1 else 1 / (1 + np.exp(-stored))


def _are_floaters(xyz: Array) -> Array:
    from scipy.spatial import cKDTree

    sample = xyz[:: 1 + len(xyz) // _SAMPLE]
    low, high = np.percentile(sample, _CORE, axis=0)
    floats = ((xyz < low) | (xyz > high)).any(1)
    reach = _REACH * np.linalg.norm(high - low)
    floats[floats] = np.isinf(cKDTree(sample).query(xyz[floats], [_NEIGHBOURS], distance_upper_bound=reach)[0][:, 0])
    return floats
