"""The viewer in headless Chromium, for the tests and the timings."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import larc
from larc.app.corrections import Corrections
from larc.app.edits import EditedFile
from larc.app.viewer import Viewer

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def serving(model: larc.Model, scene: larc.Scene, corrections: Path, port: int = 0) -> Iterator[Viewer]:
    """Changes to the boxes are saved beside the corrections."""
    edits = EditedFile(corrections.with_name("room"))
    viewer = Viewer(model, scene, Corrections(corrections, model.name), edits, port=port)
    thread = threading.Thread(target=viewer.server.run, daemon=True)
    thread.start()
    try:
        yield viewer
    finally:
        viewer.server.stop()
        thread.join()
