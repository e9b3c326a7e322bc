"""Stopwatches, and the form in which their readings are printed."""

import subprocess
import sys
import time
from collections.abc import Callable

SHOWN: list[list[str]] = []


def seconds(job: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def command(*arguments: object, repeats: int = 3) -> float:
    return seconds(
        lambda: subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=True), repeats
    )


def peak_gigabytes(*arguments: object) -> float:
    """Of a `larc` command, on Linux."""
    script = "import larc.app.cli as cli; assert cli.main() < 2; print(open('/proc/self/status').read())"
    done = subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, check=True)
    return int(done.stdout.rpartition(b"VmHWM:")[2].split()[0]) * 1024 / 1e9


def duration(taken: float) -> str:
    value, unit = (taken * 1000, "ms") if taken < 0.1 else (taken, "s")
    return f"{value:.{2 if value < 1 else 1 if value < 10 else 0}f} {unit}"


def show(title: str, taken: float, baseline: str = "", its_time: float = 0.0) -> None:
    """Print a reading, and keep it in `SHOWN`."""
    against = ""
    if baseline:
        ratio = f"{taken / its_time:.3g} times" if taken > its_time else f"{its_time / taken:.3g} times as fast as"
        against = f"{ratio} {baseline}"
    SHOWN.append([title[0].upper() + title[1:], duration(taken), against])
    print(f"{title:<56}{duration(taken):>10}   {against}", flush=True)
