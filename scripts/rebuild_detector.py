"""Rebuild the bundled detector, and the network that tells which way is up, from the training scans in LARC_DATA."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import safetensors.numpy

import larc
from larc.files import write_whole
from larc.learning.detection.training import read_source
from larc.learning.detection.up_task import UpTask, up_examples
from larc.learning.loop import Schedule, Trainer
from larc.points.detector import BUNDLED_DETECTOR, save_detector
from larc.points.up_network import UP_WEIGHTS

EPOCHS = 5
# Training goes on from release 0.2.0's patch merger, which this script made from nothing at that commit.
FIRST_WEIGHTS = "4dff2fe:src/larc/bundled/detector/weights.safetensors"
UP_EXAMPLES = 1_500


def rebuild(part: str, data: Path) -> None:
    layouts = data / "scannet/layouts_train.jsonl"
    rooms = larc.read_scenes(layouts)
    scans = [path for path in sorted((data / "scannet/points").iterdir()) if path.stem in rooms]
    if part == "detector":
        with tempfile.TemporaryDirectory() as folder:
            first, out = Path(folder) / "first.safetensors", Path(folder) / "detector.safetensors"
            first.write_bytes(subprocess.check_output(["git", "show", FIRST_WEIGHTS], cwd=Path(__file__).parent))
            detector = larc.train_detector(scans, out, layouts=layouts, init=first, epochs=EPOCHS)
        save_detector(detector, BUNDLED_DETECTOR)
    else:
        examples = up_examples(read_source(scans, layouts)[0], UP_EXAMPLES, np.random.default_rng(0))
        trainer = Trainer(UpTask(examples), Schedule(epochs=4, seed=0, learning_rate=1e-2, weight_decay=0.1))
        trainer.run(lambda _: "")
        write_whole(UP_WEIGHTS, safetensors.numpy.save(trainer.average.arrays()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=("detector", "up"))
    for name in parser.parse_args().parts:
        rebuild(name, Path(os.environ["LARC_DATA"]))
