"""An index on disk: parts that never change, and a list of them that is replaced whole."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from larc.errors import LarcError
from larc.files import at, parse_json, read_text, write_whole
from larc.scene.scene import Scene

FORMAT_VERSION = 1
MANIFEST = "index.json"

Side = Literal["things", "captions"]


class PartEntry(msgspec.Struct):
    number: int
    side: Side
    replaced: list[int] = []  # rows that a later part has a newer form of


class Manifest(msgspec.Struct):
    format_version: int
    pretrained: str  # the joint model's name; empty if the index holds a copy of its space
    parts: list[PartEntry]
    room_files: dict[str, str] = {}  # by id, of the rooms that are named after their files

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        with at(folder / MANIFEST):
            fields = parse_json(read_text(folder / MANIFEST))
            if isinstance(fields, dict) and (version := fields.get("format_version")) != FORMAT_VERSION:
                raise LarcError(f"format version {version!r:.20} is not one that this larc reads; upgrade larc")
            try:
                return msgspec.convert(fields, cls)
            except msgspec.ValidationError as error:
                raise LarcError(f"the index is damaged: {error}") from None

    def write(self, folder: Path) -> None:
        write_whole(folder / MANIFEST, msgspec.json.encode(self) + b"\n")


@dataclass(frozen=True)
class Part:
    """Items that were added together. Each has a vector, a JSON record, and a source with that source's version."""

    path: Path

    @classmethod
    def numbered(cls, folder: Path, number: int) -> Part:
        return cls(folder / f"part-{number:06}.safetensors")

    def write(self, vectors: Tensor, items: list[Any], sources: list[tuple[str, str]], rooms: list[Scene]) -> None:
        tensors = {"vectors": vectors.half().contiguous()}
        for name, records in (("items", items), ("sources", sources), ("rooms", [room.to_dict() for room in rooms])):
            text = np.frombuffer(b"\n" + msgspec.json.Encoder().encode_lines(records), np.uint8).copy()
            tensors |= {name: torch.from_numpy(text), f"{name}.breaks": torch.from_numpy(np.flatnonzero(text == 10))}
        write_whole(self.path, safetensors.torch.save(tensors))

    @cached_property
    def tensors(self) -> dict[str, Tensor]:
        with at(self.path):
            try:
                return safetensors.torch.load_file(self.path)
            except safetensors.SafetensorError:
                raise LarcError("the file is damaged") from None

    def record(self, table: str, row: int) -> Any:
        start, end = self.tensors[f"{table}.breaks"][row : row + 2].tolist()
        return msgspec.json.decode(self.tensors[table][start:end].numpy().data)

    def sources(self) -> list[tuple[str, str]]:
        return msgspec.json.Decoder(tuple[str, str]).decode_lines(self.tensors["sources"].numpy().data)
