"""Points spread over a mesh by area, and the colours of its textures."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from larc.scene.geometry import Array

MESH_SAMPLES = 1_000_000


@dataclass(frozen=True)
class Samples:
    """Places on a mesh."""

    face: Array  # [P], the triangle that each lies on
    corners: Array  # [P, 3], that triangle's vertices
    weights: Array  # [P, 3], barycentric

    @classmethod
    def of(cls, vertices: Array, faces: Array, count: int) -> Samples | None:
        """`count` places on the triangles `faces` [F, 3], or None if these have no area."""
        areas = face_areas(vertices, faces)
        if not areas.sum():
            return None
        random = np.random.default_rng(0)
        face = np.repeat(np.arange(len(faces)), random.multinomial(count, areas / areas.sum()))
        return cls(face, faces[face], random.dirichlet(np.ones(3), len(face)))

    def blend(self, at_vertices: Array) -> Array:
        return self.blend_corners(at_vertices[self.corners])

    def blend_corners(self, at_corners: Array) -> Array:
        """Values [P, A] between those at each place's three corners [P, 3, A]."""
        return np.einsum("pc,pca->pa", self.weights, at_corners.astype(float))

    def nearest_vertex(self) -> Array:
        return self.corners[np.arange(len(self.corners)), self.weights.argmax(1)]


def face_areas(vertices: Array, faces: Array) -> Array:
    """Twice each triangle's area; 0 for one with a corner that is not finite."""
    first, second, third = (vertices[corner].astype(float) for corner in faces.T)
    return np.nan_to_num(np.linalg.norm(np.cross(second - first, third - first), axis=1), posinf=0)


def sample_counts(areas: list[float]) -> list[int]:
    """Each part's share of the samples."""
    total = sum(areas) or 1
    return [max(1, round(MESH_SAMPLES * area / total)) for area in areas]


def file_beside(path: Path, name: str) -> Path | None:
    """The file that a scan names, if it lies in the scan's folder or below it."""
    relative = Path(name.replace("\\", "/"))
    if relative.is_absolute() or ".." in relative.parts:
        relative = Path(relative.name)
    return named if (named := path.parent / relative).is_file() else None


def texels(image: Any, uv: Array) -> Array:
    """A Pillow image's colours [P, 3] at `uv` [P, 2], which run from 0 to 1 from its top left corner."""
    pixels = np.asarray(image.convert("RGB"))
    size = np.array(image.size)
    column, row = (np.nan_to_num(uv) * size).clip(0, size - 1).astype(int).T
    return pixels[row, column]


def tiled(uv: Array) -> Array:
    """Texture coordinates brought into 0 to 1, for a texture that repeats."""
    return np.where((uv < 0) | (uv > 1), uv % 1, uv)
