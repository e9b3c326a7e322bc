"""The viewer in headless Chromium, for the tests and the timings."""

from __future__ import annotations

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import larc
from larc.app.corrections import Corrections
from larc.app.viewer import Viewer

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def serving(model: larc.Model, scene: larc.Scene, corrections: Path) -> Iterator[Viewer]:
    with Viewer(model, scene, Corrections(corrections, model.name)) as viewer:
        threading.Thread(target=viewer.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield viewer
        finally:
            viewer.shutdown()
