"""Training's peak memory on the scans in LARC_DATA, and on ten copies of them, each with 12 of its sentences."""

import os
import tempfile
from collections import defaultdict
from pathlib import Path

from timing import peak_gigabytes

import larc
from larc.files import write_json_lines
from larc.formats.utterances import read_utterances

if __name__ == "__main__":
    data, said = Path(os.environ["LARC_DATA"]).resolve(), defaultdict(list)
    rooms = larc.read_scenes(data / "scannet/layouts_train.jsonl")
    for scan_id, text, target in read_utterances([data / "referit3d/sr3d_train.csv"], rooms)[0]:
        said[scan_id].append({"utterance": text, "target_id": rooms[scan_id].objects[target].id})
    scans = [path for path in (data / "scannet/points").iterdir() if path.stem in said]
    for copies in (1, 10):
        named = {f"{path.stem}-{copy}": path for path in scans for copy in range(copies)}
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for name, path in named.items():
                (folder / f"{name}{path.suffix}").symlink_to(path)
            scenes, rows = folder / "scenes.jsonl", folder / "rows.jsonl"
            write_json_lines(scenes, (rooms[path.stem].to_dict() | {"id": name} for name, path in named.items()))
            write_json_lines(rows, (row | {"scan_id": name} for name in named for row in said[named[name].stem][:12]))
            files = "--scenes", scenes, "--utterances", rows, "--points", folder, "--out", folder / "run"
            print(f"{len(named):,} scans: {peak_gigabytes('train', *files, '--epochs', 1):.2f} GB", flush=True)
