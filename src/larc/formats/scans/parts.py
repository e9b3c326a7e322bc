"""One cloud from a file's several scans, blocks or meshes."""

import numpy as np

from larc.errors import LarcError
from larc.scene.cloud import Cloud, as_color_bytes
from larc.scene.geometry import Array

_SAME_SURFACE = 0.1  # metres
_LENDERS = 500_000


def joined(parts: list[Cloud]) -> Cloud:
    """All the parts' points. Those of a part with no colour borrow it from the others."""
    parts = [part for part in parts if len(part)]
    if not parts:
        raise LarcError("the cloud has no points")
    xyz = np.concatenate([part.xyz for part in parts])
    owned = [part.owner for part in parts if part.owner is not None]
    owner = np.concatenate(owned) if len(owned) == len(parts) else None
    known = [part.rgb for part in parts if part.rgb is not None]
    if not known or (rgb := as_color_bytes(np.concatenate(known))) is None:
        return Cloud.checked(xyz, None, owner)
    if len(known) == len(parts):
        return Cloud.checked(xyz, rgb, owner)
    is_colored = np.repeat([part.rgb is not None for part in parts], [len(part) for part in parts])
    filled = np.empty(xyz.shape, np.uint8)
    filled[is_colored] = rgb
    filled[~is_colored] = _borrowed_colors(xyz[~is_colored], xyz[is_colored], rgb)
    return Cloud.checked(xyz, filled, owner)


def _borrowed_colors(xyz: Array, lender_xyz: Array, lender_rgb: Array) -> Array:
    """The colour of the same surface where another part saw it; elsewhere the mean, which singles nothing out."""
    from scipy.spatial import cKDTree

    step = 1 + len(lender_xyz) // _LENDERS
    tree = cKDTree(np.nan_to_num(lender_xyz[::step]), balanced_tree=False)
    nearest = tree.query(np.nan_to_num(xyz), distance_upper_bound=_SAME_SURFACE)[1]
    palette = lender_rgb[::step]
    return np.vstack([palette, palette.mean(0).round().astype(np.uint8)])[nearest]
