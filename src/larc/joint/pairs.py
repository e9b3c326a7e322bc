"""(Thing seen, caption) pairs, which every method here learns from."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor

from larc.errors import LarcError
from larc.files import PathLike, at, read_records, read_text, typed_id
from larc.formats.box_files import read_scenes
from larc.formats.datasets import Paths, listed
from larc.joint.objects import object_features
from larc.joint.photos import see_photos
from larc.joint.pretrained import PHOTO_ENCODER, encoder_named, lasting_name
from larc.joint.sight import Sight, feature_array
from larc.learning.dataset import held_out
from larc.model import Model
from larc.networks.devices import choose_device
from larc.scene.geometry import Array
from larc.scene.scene import Scene
from larc.storage import loaded

MAX_TEXT_LENGTH = 1_000
_COLUMNS = {
    "caption": ("caption", "answer", "utterance", "description", "text"),
    "question": ("question", "instruction"),
    "image": ("image", "photo", "file", "filename", "path"),
    "scan_id": ("scanid", "sceneid"),
    "target_id": ("targetid", "objectid"),
    "row": ("row",),
}
_NAMES = {name: key for key, names in _COLUMNS.items() for name in names}

Rows = list[tuple[str, dict[str, str]]]


@dataclass(frozen=True)
class Pairs:
    """T things and C captions. A thing may have many captions, or none. A caption may answer a question."""

    sight: Sight
    features: Tensor  # [T, F]
    tokens: Sequence[Tensor]  # T of [K, F']
    places: list[str]  # T; things from one place are held out together
    captions: list[str]
    questions: list[str]  # C; empty for a plain caption
    owners: Array  # [C]
    sources: list[str] = field(default_factory=list)  # the files' names
    skipped: list[str] = field(default_factory=list)  # why some photos were left out

    @classmethod
    def from_arrays(
        cls,
        features: Any,
        captions: Sequence[str],
        owners: Sequence[int] | None = None,
        questions: Sequence[str] | None = None,
    ) -> Pairs:
        """Caption i is of row `owners[i]` of the features, or else of row i."""
        tokens, texts = feature_array(features), checked_texts(captions)
        rows = np.arange(len(tokens)) if owners is None else np.asarray(owners)
        if rows.shape != (len(texts),) or len(questions or texts) != len(texts):
            raise LarcError(f"there are {len(texts):,} captions for {rows.size:,} rows; say which row each is of")
        if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= len(tokens):
            raise LarcError(f"a caption's row must be a whole number from 0 to {len(tokens) - 1}")
        asked = list(questions or [""] * len(texts))
        return cls(Sight("features"), tokens.mean(1), list(tokens), [*map(str, range(len(tokens)))], texts, asked, rows)

    def split(self, share: float) -> tuple[Pairs, Pairs]:
        """The pairs to train on, and those held out."""
        apart = held_out((self.places[owner] for owner in self.owners), share)
        is_apart = np.array([self.places[owner] in apart for owner in self.owners])
        return self.only(np.flatnonzero(~is_apart)), self.only(np.flatnonzero(is_apart))

    def only(self, rows: Array) -> Pairs:
        """These captions, with their things alone."""
        things, owners = np.unique(self.owners[rows], return_inverse=True)
        return replace(
            self, features=self.features[things], tokens=[self.tokens[thing] for thing in things],
            places=[self.places[thing] for thing in things], captions=[self.captions[row] for row in rows],
            questions=[self.questions[row] for row in rows], owners=owners,
        )  # fmt: skip

    def rows_by_thing(self) -> list[Array]:
        order = self.owners.argsort(kind="stable")
        return np.split(order, np.bincount(self.owners, minlength=len(self.features)).cumsum()[:-1])

    def require_sight(self, sight: Sight) -> None:
        if sight.identity != self.sight.identity:
            raise LarcError(
                "the pairs were read with another encoder than the model's; read them with encoder=model.sight"
            )

    def fingerprint(self) -> str:
        texts = msgspec.json.encode([self.captions, self.questions, self.owners.tolist()])
        return hashlib.sha256(texts + self.features.numpy().tobytes()).hexdigest()


def checked_texts(texts: Iterable[Any]) -> list[str]:
    checked = [texts] if isinstance(texts, str) else list(texts)
    for text in checked:
        if not isinstance(text, str) or not text.strip():
            raise LarcError(f"expected some text, not {text!r:.40}")
        if len(text) > MAX_TEXT_LENGTH:
            raise LarcError(f"the text is over the limit of {MAX_TEXT_LENGTH:,} characters")
    return checked


def read_pairs(
    files: Paths,
    *,
    scenes: Paths | None = None,
    features: Any = None,
    encoder: Model | PathLike | Sight | None = None,
    labels: str = "given",
    device: str | None = None,
) -> Pairs:
    """Tables of captions: of photos; with `scenes`, of objects or whole rooms; with `features`, of an array's rows.

    `encoder` is a pretrained image model, or a grounding model, or a trained model's `sight`.
    """
    if scenes and features is not None:
        raise LarcError("give scenes or features, not both")
    if labels not in ("given", "hidden"):
        raise LarcError(f"labels must be hidden or given, not {labels!r}")
    kind = "objects" if scenes else "photos" if features is None else "features"
    if isinstance(encoder, Sight) and encoder.kind != kind:
        raise LarcError(f"the model was trained on {encoder.kind}, and these pairs are of {kind}")
    needed = ["caption", *{"objects": ["scan_id"], "photos": ["image"], "features": []}[kind]]
    rows = [row for path in listed(files) for row in _read_rows(path, needed)]
    if not rows:
        raise LarcError("no file of pairs was given")
    if scenes:
        sight = encoder if isinstance(encoder, Sight) else Sight("objects", grounding=loaded(encoder or "default"))
        pairs = _of_objects(rows, read_scenes(*listed(scenes)), sight, labels == "given")
    elif features is None:
        name = encoder.encoder if isinstance(encoder, Sight) else lasting_name(str(encoder or PHOTO_ENCODER))
        pairs = _of_photos(rows, Sight("photos", name, device=choose_device(device)))
    else:
        owners: Any = (
            [typed_id(row.get("row", "")) for _, row in rows] if any("row" in row for _, row in rows) else None
        )
        with at(", ".join(map(str, listed(files)))):
            pairs = Pairs.from_arrays(features, _texts(rows)[0], owners, _texts(rows)[1])
    return replace(pairs, sources=[path.name for path in listed(files)])


def read_captions(path: Path) -> list[str]:
    """A table's captions, or a text file's lines."""
    if path.suffix.lower() != ".txt":
        return _texts(_read_rows(path, ["caption"]))[0]
    with at(path):
        return checked_texts(filter(None, map(str.strip, read_text(path).splitlines())))


def _read_rows(path: Path, needed: list[str]) -> Rows:
    def missing(keys: Collection[str]) -> list[str]:
        return [key for key in needed if key not in keys]

    rows = []
    with at(path):
        for place, row in read_records(path, _NAMES, missing):
            with at(place):
                if lacking := missing(row):
                    raise LarcError(f"{lacking[0]} is missing or empty")
                checked_texts(row[key] for key in ("caption", "question") if key in row)
            if "image" in row:  # beside the table, and perhaps written on Windows
                row["image"] = str(path.parent / row["image"].replace("\\", "/"))
            rows.append((f"{path}: {place}", row))
        if not rows:
            raise LarcError("the file has no rows")
    return rows


def _texts(rows: Rows) -> tuple[list[str], list[str]]:
    return [row["caption"] for _, row in rows], [row.get("question", "") for _, row in rows]


def _of_photos(rows: Rows, sight: Sight) -> Pairs:
    paths = list(dict.fromkeys(row["image"] for _, row in rows))
    found = dict(zip(paths, see_photos([*map(Path, paths)], encoder_named(sight.encoder, sight.device)), strict=True))
    skipped = [str(error) for error in found.values() if isinstance(error, LarcError)]
    if not (seen := {path: its for path, its in found.items() if not isinstance(its, LarcError)}):
        raise LarcError(f"no photo can be read: {skipped[0]}")
    things, rows = {path: index for index, path in enumerate(seen)}, [row for row in rows if row[1]["image"] in seen]
    digests, features, tokens = zip(*seen.values(), strict=True)
    owners = np.array([things[row["image"]] for _, row in rows])
    return Pairs(sight, torch.stack(features).float(), tokens, list(digests), *_texts(rows), owners, skipped=skipped)


def _of_objects(rows: Rows, scenes: dict[str, Scene], sight: Sight, with_labels: bool) -> Pairs:
    """Every object of the rooms named is a thing; or each room is one, if no row names an object."""
    assert sight.grounding
    is_whole = not any("target_id" in row for _, row in rows)
    firsts: dict[str, int] = {}
    tokens: list[Tensor] = []
    places, owners = list[str](), []
    for place, row in rows:
        with at(place):
            if not (scene := scenes.get(row["scan_id"])):
                raise LarcError(f"room {row['scan_id']!r} is not in the scene files")
            if scene.id not in firsts:
                firsts[scene.id], shown = len(tokens), scene if with_labels else scene.without_labels()
                tokens += [sight.see(shown)[1]] if is_whole else object_features(sight.grounding, shown).split(1)
                places += [scene.id] * (len(tokens) - len(places))
            target = row.get("target_id", "")
            owners.append(firsts[scene.id] + (0 if is_whole else scene.position(target, typed_id(target))))
    return Pairs(sight, torch.stack([its.mean(0) for its in tokens]), tokens, places, *_texts(rows), np.array(owners))
