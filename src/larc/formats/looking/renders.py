"""Pictures of each object in a coloured scan, for want of photos."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, Boxes
from larc.scene.instances import owners_by_box

FINE_VOXEL = 0.012  # metres
_BEARINGS = np.radians([-30, 30])
_ELEVATION = np.radians(30)
_FEWEST_POINTS, _SPACING_SAMPLE = 12, 300
_FRAMING = 1.2  # the picture's side, over the object's
_SIDE, _COARSEST = 224, 12  # pixels
_SPLAT = np.array([(-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)])  # the pixels that a point covers
_FADED, _PAPER = 0.5, 255  # the surroundings' share of their own colour; the background


def renders(boxes: Boxes, cloud: Cloud) -> Iterator[tuple[int, Image.Image]]:
    """Each picture, after its object's place among the boxes. The cloud is upright, and in metres."""
    from scipy.spatial import cKDTree

    assert cloud.rgb is not None
    owner, tree, middle = owners_by_box(boxes, cloud.xyz), cKDTree(cloud.xyz, balanced_tree=False), cloud.xyz.mean(0)
    for position, (center, size) in enumerate(zip(boxes.center, boxes.size, strict=True)):
        near = np.array(tree.query_ball_point(center, np.linalg.norm(size) * _FRAMING / 2 + FINE_VOXEL), int)
        is_own, offsets = owner[near] == position, cloud.xyz[near] - center
        if is_own.sum() < _FEWEST_POINTS:
            continue
        spacing = np.median(tree.query(cloud.xyz[near[is_own]][:_SPACING_SAMPLE], [4])[0])
        colors = np.where(is_own[:, None], cloud.rgb[near], _FADED * cloud.rgb[near] + (1 - _FADED) * _PAPER)
        # Things face into the room, so the views are from there.
        inwards = np.arctan2(*(middle - center)[1::-1])
        for bearing in inwards + _BEARINGS:
            yield position, _render(offsets @ _camera_axes(bearing).T, colors, is_own, spacing)


def _camera_axes(bearing: float) -> Array:
    """Rows for right, down and ahead, of a camera that stands at that bearing from what it sees."""
    ahead = -np.array([np.cos(bearing), np.sin(bearing), np.tan(_ELEVATION)]) * np.cos(_ELEVATION)
    right = np.array([-np.sin(bearing), np.cos(bearing), 0])
    return np.array([right, np.cross(ahead, right), ahead])


def _render(points: Array, colors: Array, is_own: Array, spacing: float) -> Image.Image:
    """A pixel is as wide as the points are apart, so that they leave few holes. Nothing hides the object."""
    low, high = points[is_own, :2].min(0), points[is_own, :2].max(0)
    span = (high - low).max() * _FRAMING + spacing
    side = int(np.clip(span / spacing, _COARSEST, _SIDE))
    places = ((points[:, :2] - (low + high) / 2) / span + 0.5) * side
    order = np.lexsort((-points[:, 2], is_own))  # the last to be drawn is seen
    pixels = np.full((side, side, 3), _PAPER, np.uint8)
    cells = np.floor(places[order, None] + _SPLAT).astype(int).reshape(-1, 2)
    is_inside = ((cells >= 0) & (cells < side)).all(1)
    pixels[cells[is_inside, 1], cells[is_inside, 0]] = colors[order].repeat(len(_SPLAT), 0)[is_inside]
    return Image.fromarray(pixels).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
