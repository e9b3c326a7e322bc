"""Between points and boxes: the boxes of a cloud's instances, and the points in a scene's boxes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from larc.errors import LarcError
from larc.scene.axes import Axes
from larc.scene.cloud import Cloud
from larc.scene.geometry import Array, Boxes, turn
from larc.scene.registration import are_registered
from larc.scene.scene import MAX_OBJECTS, ObjectId, Scene

_SLACK = 0.02  # metres outside a box that still count as in it
_LEAST_OBJECTNESS = 0.001
_SHEET = 0.25  # metres; floors and walls are thinner


def bounds(groups: Array, low: Array, high: Array, count: int) -> tuple[Array, Array]:
    """The least of `low` and the most of `high` [P, 3] in each group."""
    least, most = np.full((3, count), np.inf), np.full((3, count), -np.inf)
    for axis in range(3):
        np.minimum.at(least[axis], groups, low[:, axis].astype(float))
        np.maximum.at(most[axis], groups, high[:, axis].astype(float))
    return least.T, most.T


def instance_boxes(cloud: Cloud) -> Boxes:
    """The cloud's owners must be numbered from 0 without gaps."""
    assert cloud.owner is not None
    low, high = (ends[1:] for ends in bounds(cloud.owner + 1, cloud.xyz, cloud.xyz, cloud.owner.max() + 2))
    return Boxes((low + high) / 2, high - low, np.zeros(len(low)))


def owner_means(owner: Array, values: Array, count: int) -> Array:
    """Each owner's mean [count, 3]; NaN for one with no points."""
    bins = owner + 1
    sums = np.stack([np.bincount(bins, column, count + 1) for column in values.T], 1)
    with np.errstate(invalid="ignore"):
        return (sums / np.bincount(bins, minlength=count + 1)[:, None])[1:]


def is_sheet(boxes: Boxes) -> Array:
    thickness, breadth, _ = np.sort(boxes.size, 1).T
    return (thickness < _SHEET) & (breadth > 1.5)


def owners_by_box(boxes: Boxes, xyz: Array, objectness: Array | float = 1.0) -> Array:
    """For each point, the smallest box that holds it, or -1. Furniture leaves the floor and the walls theirs.

    A box counts as larger the lower its `objectness` is, so that a fragment does not take the points of the whole.
    """
    volumes = (boxes.size + 0.05).prod(1) / np.maximum(np.where(np.isnan(objectness), 1, objectness), _LEAST_OBJECTNESS)
    sheets = np.append(is_sheet(boxes), False)  # the last is for points with no owner
    order = xyz[:, 0].argsort()
    x, y, z = (column.take(order) for column in xyz.T)
    reach_x, reach_y = (reach + 2 * _SLACK for reach in boxes.reach(np.zeros(())))
    starts, ends = (x.searchsorted(boxes.center[:, 0] + sign * reach_x) for sign in (-1, 1))
    owner = np.full(len(xyz), -1)
    for index in np.lexsort((-volumes, ~sheets[:-1])):
        (at_x, at_y, at_z), half, slab = boxes.center[index], boxes.size[index] / 2, slice(starts[index], ends[index])
        is_near = (np.abs(y[slab] - at_y) <= reach_y[index]) & (np.abs(z[slab] - at_z) <= half[2] + _SLACK)
        near = slab.start + np.flatnonzero(is_near)
        along, across = turn(np.stack([x[near] - at_x, y[near] - at_y]).T, -boxes.yaw[index])
        depth = np.minimum(np.minimum(half[0] - abs(along), half[1] - abs(across)), half[2] - abs(z[near] - at_z))
        yields = sheets[owner[near]] & (boxes.size[index].min() > _SHEET)
        owner[near[depth >= np.where(yields, 3 * _SLACK, -_SLACK)]] = index
    owner[order] = owner.copy()
    return owner


def instance_scene(scene_id: str, cloud: Cloud, axes: Axes, angle: float = 0.0) -> Scene:
    """A box round each of the cloud's instances, turned by `angle`, with the instance's id."""
    assert cloud.owner is not None
    ids = np.unique(cloud.owner)
    if len(ids) > MAX_OBJECTS:
        raise LarcError(f"the scan has {len(ids):,} instance ids, over the limit of {MAX_OBJECTS:,} objects")
    lined_up = replace(cloud, xyz=axes.upright(cloud.xyz)).turned(-angle).renumbered()
    return boxed_scene(scene_id, ids[ids >= 0].tolist(), instance_boxes(lined_up), lined_up, axes, angle)


def boxed_scene(scene_id: str, ids: Iterable[ObjectId], boxes: Boxes, cloud: Cloud, axes: Axes, angle: float) -> Scene:
    """A scene in the file's coordinates, from boxes and points that were made upright and then turned by -`angle`."""
    assert cloud.owner is not None
    decimals = 4 + round(np.log10(axes.metres))

    def in_file(places: Array) -> Array:
        return axes.in_file(Cloud(places).turned(angle).xyz).round(decimals)

    fields = {
        "center": in_file(boxes.center),
        "size": axes.sizes_in_file(boxes.size.astype(float)).round(decimals),
        "centroid": in_file(owner_means(cloud.owner, cloud.xyz, len(boxes))),
    }
    if cloud.rgb is not None:
        fields["color"] = owner_means(cloud.owner, cloud.rgb, len(boxes)).round()
    objects = [
        {"id": object_id, "yaw": angle}
        | {key: values[index] for key, values in fields.items() if np.isfinite(values[index]).all()}
        for index, object_id in enumerate(ids)
    ]
    return Scene.from_records(scene_id, ((f"object {item['id']}", item) for item in objects), axes)


def with_points(scene: Scene, points: Cloud) -> Scene:
    """The user's boxes over their scan, which is upright and thinned."""
    if not are_registered(scene.boxes, points.sample(200_000).xyz):
        raise LarcError(
            "the boxes do not lie on the scan's points; the two must be in the same coordinates "
            "(for a ScanNet mesh, larc import applies its axisAlignment)"
        )
    return replace(scene, points=points)
