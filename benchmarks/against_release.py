"""This checkout's speed against an earlier commit's, each job timed for both in turn. It prints JSON."""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import workloads

ROOT = Path(__file__).parents[1]
RELEASE = "4dff2fe"  # 0.2.0


def unpack(commit: str, folder: Path) -> Path:
    """The commit's source, ready for PYTHONPATH."""
    archive = subprocess.run(["git", "archive", commit, "src"], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "src"], check=True)
    return folder / "src"


def figures(commit: str = RELEASE, wanted: list[str] | None = None) -> dict[str, dict[str, float]]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        unpack(commit, folder)
        workloads.write_inputs(folder)

        def run(job: str, source: Path) -> float:
            arguments = [sys.executable, workloads.__file__, job, temporary]
            return float(subprocess.check_output(arguments, env=os.environ | {"PYTHONPATH": str(source)}))

        return {
            title: {"before": run(job.__name__, folder / "src"), "now": run(job.__name__, ROOT / "src")}
            for title, job in workloads.JOBS.items()
            if not wanted or job.__name__ in wanted
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(job.__name__ for job in workloads.JOBS.values())}")
    parser.add_argument("--commit", default=RELEASE)
    arguments = parser.parse_args()
    print(json.dumps(figures(arguments.commit, arguments.jobs), indent=1))
