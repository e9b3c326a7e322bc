"""A scan cut into small smooth patches, and what the merging network is told of them and of their neighbours."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csc_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from larc.scene.cloud import Surface
from larc.scene.geometry import Array, columns, squash
from larc.scene.instances import bounds

SEGMENT_FEATURES = 29
EDGE_FEATURES = 31
_TOUCHING = 0.13  # metres
_CONTACTS = 6
_NEARBY = 4
_PATCH_ROUNDS = ((0.5, 1), (0.3, 5), (0.07, 9))  # the most that a join may cost, and the largest patch that seeks one
_PRODUCTS = np.triu_indices(3)
_SQUARE = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])


def join_best(count: int, edges: Array, merits: Array, allowed: Array) -> Array:
    """New group numbers [count], once each member has joined along its best edge [2, E], if that edge is allowed."""
    best = np.full(count, -np.inf, merits.dtype)
    np.maximum.at(best, edges[0], merits)
    first, second = edges.take(np.flatnonzero((merits == best.take(edges[0])) & allowed), 1)
    return connected_components(coo_array((np.ones(len(first)), (first, second)), (count, count)), directed=False)[1]


def totals(groups: Array, values: Array, count: int) -> Array:
    return (
        csc_array((np.ones(len(groups), values.dtype), groups, np.arange(len(groups) + 1)), (count, len(groups)))
        @ values
    )


def _contract(edges: Array, values: Array, groups: Array) -> tuple[Array, Array]:
    """Edges between groups, each once, with the sums of their values."""
    (first, second), count = groups.astype(np.int64).take(edges), groups.max() + 1
    across = np.flatnonzero(first != second)
    pairs = np.minimum(first, second) * count + np.maximum(first, second)
    keys, which = np.unique(pairs[across], return_inverse=True)
    return np.stack(np.divmod(keys, count)), totals(which, values.take(across, 0), len(keys))


@dataclass(frozen=True)
class Patches:
    origin: Array  # [3], in the middle of the floor
    xyz: Array  # [P, 3], from the origin
    normals: Array
    roughness: Array
    patch: Array  # [P]
    contacts: Array  # [2, E], pairs of patches that touch
    contact_sums: Array  # [E, 5], over their touching points: 1, bend, step, distance, roughness

    @classmethod
    def of(cls, xyz: Array) -> Patches:
        origin = np.array([*np.median(xyz[:, :2], 0), np.percentile(xyz[:, 2], 1)])
        xyz = (xyz - origin).astype(np.float32)
        surface = Surface.of(xyz)
        around = surface.neighbours[:, :_CONTACTS]
        edges = np.stack([np.repeat(np.arange(len(xyz)), around.shape[1]), around.ravel()])
        between = xyz.T.take(edges[1], 1) - xyz.T.take(edges[0], 1)
        distance = np.linalg.norm(between, axis=0)
        touching = np.flatnonzero(distance < _TOUCHING)
        edges, between, distance = (part.take(touching, -1) for part in (edges, between, distance))
        first, second = (surface.normals.T.take(end, 1) for end in edges)
        bend = 1 - np.abs((first * second).sum(0))
        step = np.maximum(np.abs((first * between).sum(0)), np.abs((second * between).sum(0)))
        sums = np.stack([np.ones_like(bend), bend, step, distance, surface.roughness.take(edges).mean(0)], 1)

        patch = np.arange(len(xyz))
        for most, largest in _PATCH_ROUNDS:
            both = np.concatenate([edges, edges[::-1]], 1)
            costs = np.tile((sums[:, 1] + 8 * sums[:, 2] + 0.3 * sums[:, 3]) / sums[:, 0], 2)
            sizes = np.bincount(patch)
            groups = join_best(
                len(sizes), both, -costs - 0.002 * sizes[both[1]], (costs < most) & (sizes[both[0]] <= largest)
            )
            patch, (edges, sums) = groups[patch], _contract(edges, sums, groups)
        return cls(origin, xyz, surface.normals, surface.roughness, patch, edges, sums)


@dataclass(frozen=True)
class Segments:
    """Groups of patches. All that is kept of their points is sums and bounds, so merging is cheap."""

    sums: Array  # [S, 17]: 1, xyz, xyz products, normal products, roughness
    low: Array
    high: Array
    contacts: Array
    contact_sums: Array

    @classmethod
    def of(cls, patches: Patches) -> Segments:
        xyz, normals, (one, other) = patches.xyz.astype(float), patches.normals, _PRODUCTS
        values = np.column_stack(
            [
                np.ones(len(xyz)),
                xyz,
                xyz[:, one] * xyz[:, other],
                normals[:, one] * normals[:, other],
                patches.roughness,
            ]
        )
        count = patches.patch.max() + 1
        return cls(
            totals(patches.patch, values, count),
            *bounds(patches.patch, xyz, xyz, count),
            patches.contacts,
            patches.contact_sums,
        )

    def __len__(self) -> int:
        return len(self.sums)

    def merged(self, groups: Array) -> Segments:
        count = groups.max() + 1
        return Segments(
            totals(groups, self.sums, count),
            *bounds(groups, self.low, self.high, count),
            *_contract(self.contacts, self.contact_sums, groups),
        )

    def graph(self) -> tuple[Array, Array, Array]:
        """Segment features [S, F]; edges [2, 2E], whose second half is the first turned round; and their features."""
        count, means = self.sums[:, 0], self.sums / self.sums[:, :1]
        center, size = means[:, 1:4], self.high - self.low + 0.03
        spread = np.sqrt(np.linalg.eigvalsh(means[:, 4:10][:, _SQUARE] - center[:, :, None] * center[:, None]).clip(0))
        agreement, directions = np.linalg.eigh(means[:, 10:16][:, _SQUARE])
        normal, middle = directions[:, :, 2], (self.low + self.high) / 2
        bottom, top = self.low[:, 2].clip(-0.5, 3), self.high[:, 2].clip(-0.5, 3)
        features = columns(
            np.log(count) / 2 - 1, *(np.log(size) + 1).T, *np.tanh(size).T, *(squash(spread, 0.01) / 2).T,
            *(2 * means[:, 10:16]).T, *(2 * agreement).T, 3 * means[:, 16], *(4 * (center - middle) / size).T,
            bottom - 1, top - 1, squash(bottom, 0.05) / 2, np.sin(6 * top), np.cos(6 * top),
            np.log(count * 0.0025 / (size.prod(1) / size.min(1))),
        )  # fmt: skip
        edges, contact = self._neighbours(center)
        return features, edges, self._edge_features(edges, contact, center, normal)

    def _neighbours(self, center: Array) -> tuple[Array, Array]:
        """Parts of one object often do not touch in a scan, so near segments are neighbours too."""
        nearby = cKDTree(center).query(center, range(1, min(_NEARBY + 1, len(self)) + 1))[1]
        near_edges = np.stack([np.repeat(np.arange(len(self)), nearby.shape[1]), nearby.ravel()])
        padded = np.pad(self.contact_sums, ((0, near_edges.shape[1]), (0, 0)))
        edges, contact = _contract(np.concatenate([self.contacts, near_edges], 1), padded, np.arange(len(self)))
        return np.concatenate([edges, edges[::-1]], 1), np.tile(contact, (2, 1))

    def _edge_features(self, edges: Array, contact: Array, center: Array, normal: Array) -> Array:
        (own, other), count = edges, self.sums[:, 0]
        places = np.stack([center.T, self.low.T, self.high.T, normal.T], dtype=np.float32)
        own_center, own_low, own_high, own_normal = places.take(own, -1)
        other_center, other_low, other_high, other_normal = places.take(other, -1)
        between = other_center - own_center
        distance = np.linalg.norm(between, axis=0) + 1e-3
        off_own, off_other = (own_normal * between).sum(0), (other_normal * between).sum(0)
        alike = (own_normal * other_normal).sum(0)
        touching = np.maximum(contact[:, 0], 1)
        return columns(
            *squash(between, 0.1), squash(distance, 0.1), 2 * np.abs(alike),
            *(squash(np.abs(off), 0.02) / 2 for off in (off_own, off_other)),
            2 * np.abs(off_own) / distance, 2 * np.abs(off_other) / distance,
            2 * alike * off_own * off_other / distance**2, squash(own_normal[2] * off_own, 0.02) / 2,
            *squash(other_low - own_low, 0.05) / 2, *squash(other_high - own_high, 0.05) / 2,
            *squash(np.maximum(other_low - own_high, own_low - other_high), 0.05) / 2,
            *np.log(np.maximum(own_high, other_high) - np.minimum(own_low, other_low) + 0.03),
            contact[:, 0] > 0, np.log1p(contact[:, 0]) / 2, np.log1p(contact[:, 0] / np.sqrt(count[own])),
            *(contact[:, 1:] / touching[:, None] * np.array([4, 40, 15, 4], np.float32)).T,
            np.log(count[other] / count[own]) / 2,
        )  # fmt: skip
