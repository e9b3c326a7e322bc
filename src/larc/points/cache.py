"""Detections kept on disk, so that a second question about a scan does not detect again."""

from __future__ import annotations

import hashlib
import io
import os
from contextlib import suppress
from importlib.metadata import version
from zipfile import BadZipFile

import numpy as np

from larc.errors import LarcError
from larc.files import cache_folder, write_whole
from larc.points.detector import Detector
from larc.points.proposals import Proposals
from larc.scene.cloud import Cloud
from larc.scene.geometry import Boxes

_KEPT = 200


def remembered(detector: Detector, cloud: Cloud, most: int) -> Proposals:
    """The cache is keyed by the points and the weights themselves. One that cannot be used only costs time."""
    digest = hashlib.sha256(f"{version('larc3d')} {most}".encode())
    for array in (cloud.xyz, *detector.arrays.values()):
        digest.update(array.tobytes())
    folder = cache_folder()
    path = folder / f"{digest.hexdigest()}.detected"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as kept:
        return Proposals(Boxes(kept["center"], kept["size"], kept["yaw"]), kept["scores"])

    found, content = detector.detect(cloud, most), io.BytesIO()
    np.savez(content, **vars(found.boxes), scores=found.scores)
    with suppress(OSError, LarcError):
        write_whole(path, content.getvalue())
        for old in sorted(folder.glob("*.detected"), key=os.path.getmtime)[:-_KEPT]:
            old.unlink()
    return found
