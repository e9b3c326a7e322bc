"""A scene with its objects' embeddings, which are made once for the same boxes and the same pictures."""

from collections.abc import Iterator
from dataclasses import astuple, replace
from itertools import islice

import numpy as np
from PIL import Image

from larc.errors import LarcError
from larc.formats.frames.captures import Capture
from larc.formats.looking.crops import crops
from larc.formats.looking.renders import FINE_VOXEL, renders
from larc.formats.scan_scenes import Source
from larc.networks.arrays import unit
from larc.networks.hub import LOOK_MODEL, lasting_name, model_stamp, pretrained_encoder
from larc.points.cache import Entry, array_stamp, remembered
from larc.points.upright import LEAST_TILT
from larc.scene.axes import Stated
from larc.scene.embeddings import Embeddings
from larc.scene.scene import Scene

_PICTURES_AT_ONCE = 16


def looked_at(scene: Scene, look: object, source: Source | None, stated: Stated, device: str | None = None) -> Scene:
    """`look` is True, or a model's name or folder. A scene's own embeddings serve, unless they are another model's."""
    own = scene.embeddings
    model = (own.model if own else LOOK_MODEL) if look is True else lasting_name(str(look))
    if own and own.model == model:
        embeddings = replace(own, is_used=True)
    else:
        embeddings = _embeddings(scene, model, source, stated, device)
    seen = f"{len(embeddings.vectors):,} objects seen by {model} in {embeddings.source}"
    return replace(scene, embeddings=embeddings, notes=(*scene.notes, seen))


def _embeddings(scene: Scene, model: str, source: Source | None, stated: Stated, device: str | None) -> Embeddings:
    if not (source and scene.points):
        raise LarcError(
            f"--look needs frames or a coloured scan, under boxes with --points; or the objects' embeddings by {model}"
        )
    if scene.points.rgb is None:
        raise LarcError("--look needs colour, and the points have none")

    def make() -> Entry:
        return {"sums": _summed(_pictures(scene, source, stated), len(scene), model, device)}

    key = "look", source.stamp, stated, astuple(scene.axes), array_stamp(*astuple(scene.boxes)), model_stamp(model)
    sums = (remembered(key, make) if source.stamp else make())["sums"]
    vectors = {str(item.id): unit(its) for item, its in zip(scene.objects, sums, strict=True) if its.any()}
    if not vectors:
        raise LarcError("--look found no object that the pictures show")
    return Embeddings(model, vectors, "photos" if isinstance(source, Capture) else "renders", is_used=True)


def _pictures(scene: Scene, source: Source, stated: Stated) -> Iterator[tuple[int, Image.Image]]:
    if isinstance(source, Capture):
        return crops(scene, source.recording.frames, source.conventions(stated)[0])
    # The scene's own points are too coarse.
    cloud = source.survey(stated, LEAST_TILT).cloud.thinned(FINE_VOXEL / scene.axes.metres)
    return renders(scene.boxes, replace(cloud, xyz=scene.axes.upright(cloud.xyz)))


def _summed(pictures: Iterator[tuple[int, Image.Image]], count: int, model: str, device: str | None) -> np.ndarray:
    """Each object's sum [count, width] of its pictures' unit embeddings."""
    encoder, sums = pretrained_encoder(model, device, "look"), np.zeros((count, 0), np.float32)
    if not encoder.is_joint:
        raise LarcError(f"{model}: --look needs a model of both images and text, such as {LOOK_MODEL}")
    while batch := list(islice(pictures, _PICTURES_AT_ONCE)):
        positions, images = zip(*batch, strict=True)
        vectors = unit(encoder.photos(images)[0])
        sums = sums if sums.size else np.zeros((count, vectors.shape[1]), np.float32)
        np.add.at(sums, list(positions), vectors)
    return sums
