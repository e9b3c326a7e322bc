"""A room as an index keeps it: whole, so that it is grounded as its file would be, and in summary, for shortlisting."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

import msgspec
import numpy as np
import safetensors.numpy

from larc.concepts.look_evidence import Pictures
from larc.joint.index_files import Rows, Source, StoredRoom
from larc.joint.objects import object_features
from larc.joint.space import Space
from larc.joint.surroundings import Surroundings
from larc.language.words import plain_name, singular
from larc.model import Model
from larc.scene.cloud import Cloud
from larc.scene.embeddings import Embeddings
from larc.scene.objects import SceneObject
from larc.scene.scene import Scene
from larc.truth.attributes import words_of

_LEAST_GUESS = 0.02  # the belief from which a name is kept for an object with no certain label
_LOOKS = "looks"


class Sightings(msgspec.Struct):
    """The objects' pictures, for nouns that the model never learned."""

    model: str
    weight: float  # log-odds for each unit of cosine
    vectors: bytes  # [N, width] of float16
    rivals: bytes  # [N] of float32: the cosine of the learned noun that suits each best


class RoomSummary(msgspec.Struct):
    """Objects go by their positions in the scene."""

    names: list[tuple[int, str, float]]  # labels and guesses, each with how far it is believed
    tags: list[tuple[int, str]]  # ids, regions and attributes
    regions: list[str]
    likeliest: list[str]  # each object's name
    surroundings: list[bytes]  # the arrays of `Surroundings`, packed
    sightings: Sightings | None = None


def version_of(room: Scene) -> str:
    return hashlib.sha256(_scene_bytes(room) + _point_bytes(room)).hexdigest()[:16]


def room_rows(rooms: list[tuple[Scene, Source]], space: Space, model: Model) -> Rows:
    """A row for each object. `model` is the one that will run sentences in the rooms."""
    assert space.encoder.grounding
    vectors, items, sources, stored = [], [], [], {}
    for number, (room, source) in enumerate(rooms):
        vectors.append(space.embed_features(object_features(space.encoder.grounding, room)))
        items += [
            {"scan_id": room.id, "object_id": its.id, "label": its.label, "center": its.center, "room": number}
            for its in room.objects
        ]
        sources += [source] * len(room)
        summary = msgspec.msgpack.encode(summary_of(room, model))
        stored[number] = StoredRoom(_scene_bytes(room), _point_bytes(room), summary)
    return Rows(np.concatenate(vectors), items, sources, stored)


def restored(room: StoredRoom) -> Scene:
    fields = msgspec.json.decode(room.scene)
    scene = Scene.restored(fields)
    if fields.get(_LOOKS) and (embeddings := Embeddings.read(fields, (item.id for item in scene.objects))):
        scene = replace(scene, embeddings=replace(embeddings, is_used=True))
    return replace(scene, points=Cloud(**safetensors.numpy.load(room.points))) if room.points else scene


def summary_of(room: Scene, model: Model) -> RoomSummary:
    names = [
        (position, name, 1.0 if item.score is None else item.score)
        for position, item in enumerate(room.objects)
        if (name := plain_name(item.label or ""))
    ]
    tags = [
        (position, tag)
        for position, (item, region) in enumerate(zip(room.objects, room.object_regions, strict=True))
        for tag in dict.fromkeys(_tags(item, region))
    ]
    names += _guesses(room, model)
    likeliest = [""] * len(room)
    for position, name, _ in sorted(names, key=lambda its: its[2]):
        likeliest[position] = name
    return RoomSummary(
        names,
        tags,
        sorted({region.lower() for region in room.object_regions if region}),
        likeliest,
        Surroundings.of(room, likeliest).packed(),
        _sightings(room, model) if room.looks else None,
    )


def tag_of(text: object) -> str:
    """One spelling for "Dock_Door02" and "dock doors 2"."""
    return " ".join(map(singular, words_of(text)))


def _tags(item: SceneObject, region: str | None) -> Iterator[str]:
    if isinstance(item.id, str) and not item.id.isdigit():
        yield tag_of(item.id)
    # A field that is true or false is asked for by its name: "the fragile box".
    said = [name if value is True else value for name, value in item.attributes.items()]
    for phrase in (tag_of(its) for its in (region, *said) if isinstance(its, str)):
        yield from filter(None, (phrase, *phrase.split()))


def _guesses(room: Scene, model: Model) -> list[tuple[int, str, float]]:
    is_unsure = np.array([not item.label or item.score is not None for item in room.objects])
    if not is_unsure.any():
        return []
    (labels, scores, *_), nouns = model.encoded(room), model.vocabulary.concepts.nouns
    beliefs = scores.nouns.beliefs[0, labels.room.slots, : len(nouns)]
    kept = np.argwhere((beliefs >= _LEAST_GUESS) & is_unsure[:, None]).tolist()
    return [(position, nouns[noun], float(beliefs[position, noun])) for position, noun in kept]


def _sightings(room: Scene, model: Model) -> Sightings:
    assert room.embeddings
    slotted, given = model.encoded(room).labels.room, room.embeddings.vectors
    pictures, unseen = Pictures(slotted), np.zeros_like(next(iter(given.values())))
    rivals = pictures.cosines("noun", model.vocabulary.concepts.nouns).max(1)
    return Sightings(
        room.embeddings.model,
        pictures.weight,
        np.array([given.get(str(item.id), unseen) for item in room.objects], np.float16).tobytes(),
        np.where(pictures.is_seen, rivals, 1)[slotted.slots].astype(np.float32).tobytes(),
    )


def _scene_bytes(room: Scene) -> bytes:
    return msgspec.json.encode(room.to_dict() | ({_LOOKS: True} if room.looks else {}))


def _point_bytes(room: Scene) -> bytes:
    if not room.points:
        return b""
    arrays = {"xyz": room.points.xyz, "rgb": room.points.rgb, "owner": room.points.owner}
    return safetensors.numpy.save({name: np.ascontiguousarray(its) for name, its in arrays.items() if its is not None})
