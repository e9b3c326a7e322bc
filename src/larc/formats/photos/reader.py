"""A Scene from a photo, with the boxes that were given or those that a detector finds."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from larc.errors import LarcError, optional
from larc.files import PathLike, at
from larc.formats.photos.annotations import Annotations, annotations_in, read_annotations
from larc.formats.photos.boxes import object_records
from larc.formats.photos.images import Opened, open_photo
from larc.networks.hub import LOOK_MODEL, PHOTO_DETECTOR, lasting_name, model_stamp
from larc.points.cache import Entry, array_stamp, remembered
from larc.scene.photo import Photo
from larc.scene.scene import Scene

_LARGEST_SIDE = 2_048  # pixels; a box a tenth as wide still fills the image model's view
_LEAST_SCORE = 0.7  # of a detection
_SCORE_DECIMALS = 3


def read_photo(
    photo: PathLike | Any,
    boxes: PathLike | Any = None,
    *,
    detector: PathLike | None = None,
    look_model: PathLike | None = None,
    device: str | None = None,
) -> Scene:
    """A photo as a scene of flat boxes, for `Model.ground`. docs/photos.md says how it is understood.

    Args:
        photo: An image file, a Pillow image, or an array [H, W, 3] of bytes.
        boxes: A file of boxes, or what its JSON would hold. Without them, a pretrained detector finds some.
        detector: That detector's name on the hub, or its folder, in place of facebook/detr-resnet-50.
        look_model: The image-text model that tells nouns and adjectives, likewise, in place of `look`'s usual one.
        device: "cuda" or "mps" runs both there.
    """
    if detector and boxes is not None:
        raise LarcError("a detector finds the boxes, so it cannot be given together with them")
    path = Path(photo) if isinstance(photo, str | os.PathLike) else None
    with at(path or "the photo"):
        opened = open_photo(path or _as_image(photo), _LARGEST_SIDE)
    picture = Photo(opened.size, np.asarray(opened.image), lasting_name(str(look_model or LOOK_MODEL)), device)
    name, is_file = path.name if path else None, isinstance(boxes, str | os.PathLike)
    if boxes is None:
        found, classes = _detected(opened, lasting_name(str(detector or PHOTO_DETECTOR)), device)
        picture = replace(picture, detectable=classes)
    with at(boxes if is_file else "boxes"):
        if boxes is not None:
            found = read_annotations(Path(boxes), name) if is_file else annotations_in(boxes, name)
        scene_id, records = path.stem if path else "photo", object_records(found, opened)
        objects = Scene.from_records(scene_id, records, picture.axes).objects if records else ()
    return Scene(scene_id, objects, picture.axes, photo=picture, source=path)


def _as_image(photo: Any) -> Image.Image:
    if isinstance(photo, Image.Image):
        return photo
    is_bytes = isinstance(photo, np.ndarray) and photo.dtype == np.uint8 and photo.size
    if not (is_bytes and photo.ndim >= 2 and photo.shape[2:] in ((), (3,), (4,))):
        raise LarcError("it must be a file, a Pillow image, or an array [H, W, 3] of bytes")
    return Image.fromarray(photo)


def _detected(opened: Opened, detector: str, device: str | None) -> tuple[Annotations, tuple[str, ...]]:
    """The detector's boxes from left to right, and all the classes that it knows."""

    def detect() -> Entry:
        optional("torch", "train", "look")
        optional("transformers", "look")
        from larc.networks.photo_detector import photo_detector

        network = photo_detector(detector, device)
        corners, scores, labels = network(opened.image, _LEAST_SCORE)
        words = {"labels": np.array(labels, str), "classes": np.array(network.classes, str)}
        return {"corners": corners, "scores": scores, **words}

    found = remembered(("boxes", opened.size, array_stamp(np.asarray(opened.image)), model_stamp(detector)), detect)
    corners = (found["corners"].clip(0, 1) * np.tile(opened.size, 2)).round()
    boxes = [
        {"xyxy": corners[row], "label": found["labels"][row], "score": round(float(score), _SCORE_DECIMALS)}
        for row, score in enumerate(found["scores"])
        if (corners[row, 2:] > corners[row, :2]).all()
    ]
    boxes.sort(key=lambda box: box["xyxy"][0] + box["xyxy"][2])
    return annotations_in(boxes, None), tuple(found["classes"].tolist())
