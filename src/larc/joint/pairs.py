"""(Thing seen, caption) pairs, which every method here learns from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from larc.errors import LarcError
from larc.files import PathLike, at, typed_id
from larc.formats.box_files import read_scenes
from larc.formats.datasets import Paths, listed
from larc.joint.captions import Rows, captions_and_questions, checked_texts, read_rows
from larc.joint.objects import object_features
from larc.joint.photos import encode_photos
from larc.joint.thing_encoder import ThingEncoder, feature_array
from larc.learning.dataset import held_out
from larc.model import Model
from larc.networks.hub import PHOTO_ENCODER, lasting_name
from larc.scene.geometry import Array
from larc.scene.scene import Scene
from larc.storage import loaded


@dataclass(frozen=True)
class CaptionPairs:
    """T things and C captions. A thing may have many captions, or none. A caption may answer a question."""

    encoder: ThingEncoder
    features: Array  # [T, F]
    tokens: Sequence[Array]  # T of [K, F']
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
    ) -> CaptionPairs:
        """Caption i is of row `owners[i]` of the features, or else of row i."""
        tokens, texts = feature_array(features), checked_texts(captions)
        rows = np.arange(len(tokens)) if owners is None else np.asarray(owners)
        if rows.shape != (len(texts),) or len(questions or texts) != len(texts):
            raise LarcError(f"there are {len(texts):,} captions for {rows.size:,} rows; say which row each is of")
        if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= len(tokens):
            raise LarcError(f"a caption's row must be a whole number from 0 to {len(tokens) - 1}")
        asked = list(questions or [""] * len(texts))
        places = [str(row) for row in range(len(tokens))]
        return cls(ThingEncoder("features"), tokens.mean(1), list(tokens), places, texts, asked, rows)

    def split(self, share: float) -> tuple[CaptionPairs, CaptionPairs]:
        """The pairs to train on, and those held out."""
        apart = held_out((self.places[owner] for owner in self.owners), share)
        is_apart = np.array([self.places[owner] in apart for owner in self.owners])
        return self.only(np.flatnonzero(~is_apart)), self.only(np.flatnonzero(is_apart))

    def only(self, rows: Array) -> CaptionPairs:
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

    def require_encoder(self, encoder: ThingEncoder) -> None:
        if encoder.identity != self.encoder.identity:
            raise LarcError(
                "the pairs were read with another encoder than the model's; read them with encoder=model.encoder"
            )

    def fingerprint(self) -> str:
        texts = msgspec.json.encode([self.captions, self.questions, self.owners.tolist()])
        return hashlib.sha256(texts + self.features.tobytes()).hexdigest()


Pairs = CaptionPairs  # as `larc.joint` offers it, where it can mean nothing else


def read_pairs(
    files: Paths,
    *,
    scenes: Paths | None = None,
    features: Any = None,
    encoder: Model | PathLike | ThingEncoder | None = None,
    labels: str = "given",
    device: str | None = None,
) -> CaptionPairs:
    """Tables of captions: of photos; with `scenes`, of objects or whole rooms; with `features`, of an array's rows.

    Args:
        files: One or more CSV, JSON or JSON Lines files.
        scenes: The files of the rooms that the rows name.
        features: An array, or a .npy file, of (rows, width) or (rows, tokens, width).
        encoder: A pretrained image model, a grounding model, or a trained joint model's `encoder`.
        labels: "given" or "hidden": whether the grounding model sees the objects' labels.
        device: Where a pretrained image model runs.
    """
    if scenes and features is not None:
        raise LarcError("give scenes or features, not both")
    if labels not in ("given", "hidden"):
        raise LarcError(f"labels must be hidden or given, not {labels!r}")
    kind = "objects" if scenes else "photos" if features is None else "features"
    if isinstance(encoder, ThingEncoder) and encoder.kind != kind:
        raise LarcError(f"the model was trained on {encoder.kind}, and these pairs are of {kind}")
    needed = ["caption", *{"objects": ["scan_id"], "photos": ["image"], "features": []}[kind]]
    rows = [row for path in listed(files) for row in read_rows(path, needed)]
    if not rows:
        raise LarcError("no file of pairs was given")
    if scenes:
        if not isinstance(encoder, ThingEncoder):
            encoder = ThingEncoder("objects", grounding=loaded(encoder or "default"))
        pairs = _of_objects(rows, read_scenes(*listed(scenes)), encoder, labels == "given")
    elif features is None:
        name = encoder.name if isinstance(encoder, ThingEncoder) else lasting_name(str(encoder or PHOTO_ENCODER))
        pairs = _of_photos(rows, ThingEncoder("photos", name, device=device))
    else:
        owners: Any = (
            [typed_id(row.get("row", "")) for _, row in rows] if any("row" in row for _, row in rows) else None
        )
        with at(", ".join(map(str, listed(files)))):
            captions, questions = captions_and_questions(rows)
            pairs = CaptionPairs.from_arrays(features, captions, owners, questions)
    return replace(pairs, sources=[path.name for path in listed(files)])


def _of_photos(rows: Rows, encoder: ThingEncoder) -> CaptionPairs:
    paths = list(dict.fromkeys(row["image"] for _, row in rows))
    found = dict(zip(paths, encode_photos([*map(Path, paths)], encoder.pretrained), strict=True))
    skipped = [str(error) for error in found.values() if isinstance(error, LarcError)]
    if not (seen := {path: its for path, its in found.items() if not isinstance(its, LarcError)}):
        raise LarcError(f"no photo can be read: {skipped[0]}")
    things, rows = {path: index for index, path in enumerate(seen)}, [row for row in rows if row[1]["image"] in seen]
    digests, features, tokens = zip(*seen.values(), strict=True)
    owners = np.array([things[row["image"]] for _, row in rows])
    stacked, texts = np.stack(features, dtype=np.float32), captions_and_questions(rows)
    return CaptionPairs(encoder, stacked, tokens, list(digests), *texts, owners, skipped=skipped)


def _of_objects(rows: Rows, scenes: dict[str, Scene], encoder: ThingEncoder, with_labels: bool) -> CaptionPairs:
    """Every object of the rooms named is a thing; or each room is one, if no row names an object."""
    assert encoder.grounding
    is_whole = not any("target_id" in row for _, row in rows)
    firsts: dict[str, int] = {}
    tokens: list[Array] = []
    places, owners = list[str](), []
    for place, row in rows:
        with at(place):
            if not (scene := scenes.get(row["scan_id"])):
                raise LarcError(f"room {row['scan_id']!r} is not in the scene files")
            if scene.id not in firsts:
                firsts[scene.id], shown = len(tokens), scene if with_labels else scene.without_labels()
                if is_whole:
                    tokens.append(encoder.encode(shown).tokens)
                else:
                    tokens.extend(object_features(encoder.grounding, shown)[:, None])
                places += [scene.id] * (len(tokens) - len(places))
            target = row.get("target_id", "")
            owners.append(firsts[scene.id] + (0 if is_whole else scene.position(target, typed_id(target))))
    features = np.stack([its.mean(0) for its in tokens])
    return CaptionPairs(encoder, features, tokens, places, *captions_and_questions(rows), np.array(owners))
