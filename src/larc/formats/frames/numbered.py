"""Frames whose files share a number: side by side in one folder, or in ScanNet's color/, depth/ and pose/."""

import re
from collections.abc import Iterable
from pathlib import Path

from larc.errors import LarcError
from larc.files import at, read_text
from larc.formats.frames.camera import Camera, Size, checked_pose
from larc.formats.frames.recording import Frame, Recording, usual_size

_FOLDERS = {
    "colour image": ("color", "colour", "rgb", "images"),
    "depth image": ("depth", "depths"),
    "pose": ("pose", "poses"),
}
_SUFFIXES = {"colour image": (".jpg", ".jpeg", ".png"), "depth image": (".png", ".npy", ".tif", ".tiff")}
_SUFFIXES["pose"] = (".txt",)
_NUMBERED = re.compile(r"(?:frame[-_]?)?(\d+)(?:[-_.](color|rgb|depth|pose))?")  # also `frame-000012.depth`
_INTRINSICS = re.compile(r".*(intrinsic|calibration).*\.txt")
_MOST_MATRIX_BYTES = 1_000_000


def read(folder: Path) -> Recording:
    """Poses are from the camera to the world."""
    files = _frame_files(folder)
    if not any(files.values()):
        raise LarcError(
            f"{folder}: the folder holds no RGB-D frames; they are numbered .jpg, .png and .txt files, or in color/, "
            "depth/ and pose/, or listed in depth.txt or transforms.json"
        )
    if not files["colour image"]:
        del files["colour image"]
    numbers = sorted({number for its in files.values() for number in its})
    for number in numbers:
        _require_whole(number, files)
    colors, depths = ([files[part][at] for at in numbers if part in files] for part in ("colour image", "depth image"))
    cameras = cameras_in(folder, colors, depths)
    if not cameras:
        raise LarcError(f"{folder / 'intrinsic.txt'}: the file is missing, as is intrinsic/intrinsic_depth.txt")
    frames = []
    for index, number in enumerate(numbers):
        with at(files["pose"][number]):
            pose = checked_pose(_matrix(files["pose"][number]))
        if pose is not None:
            frames.append(Frame(colors[index] if colors else None, depths[index], pose, *cameras))
    return Recording(frames, len(numbers) - len(frames))


def cameras_in(folder: Path, colors: list[Path], depths: list[Path]) -> tuple[Camera, Camera] | None:
    """The colour camera and the depth camera, from the folder's intrinsics. One file may serve for both."""
    places = [folder, *_subfolders(folder, ("intrinsic", "intrinsics"))]
    paths = [path for place in places for path in _listed(place) if _INTRINSICS.fullmatch(path.name.lower())]
    if not paths:
        return None
    sizes = usual_size(colors or depths), usual_size(depths)

    def camera(image: Path, size: Size, is_depth: bool) -> Camera:
        path = max(paths, key=lambda path: ("depth" in path.name.lower()) == is_depth)
        with at(path):
            fitted = Camera.fitted(_matrix(path), size, *sizes)
        with at(f"{image}, with {path.name}"):
            return fitted.for_image(size)

    return camera((colors or depths)[0], sizes[0], not colors), camera(depths[0], sizes[1], True)


def _frame_files(folder: Path) -> dict[str, dict[int, Path]]:
    files: dict[str, dict[int, Path]] = {part: {} for part in _FOLDERS}
    places: list[tuple[str | None, Path]] = [
        (part, place) for part, names in _FOLDERS.items() for place in _subfolders(folder, names)[:1]
    ]
    for held, place in places or [(None, folder)]:
        for path in _listed(place):
            if not (named := _NUMBERED.fullmatch(path.stem.lower())):
                continue
            part = held or _part_by_name(named[2], path.suffix.lower())
            if path.suffix.lower() not in _SUFFIXES[part]:
                continue
            if (first := files[part].setdefault(int(named[1]), path)) != path:
                raise LarcError(f"{path}: its frame already has a {part}, {first.name}")
    return files


def _part_by_name(word: str | None, suffix: str) -> str:
    if word in ("color", "rgb") or suffix in (".jpg", ".jpeg"):
        return "colour image"
    return "pose" if suffix == ".txt" else "depth image"


def _require_whole(number: int, files: dict[str, dict[int, Path]]) -> None:
    for part, paths in files.items():
        if number not in paths:
            held = next(its[number] for its in files.values() if number in its)
            if not paths:
                raise LarcError(f"{held}: this frame has no {part}, nor has any other")
            other = next(iter(paths.values()))
            digits = re.findall(r"\d+", held.name)[0]
            missing = other.with_name(re.sub(r"\d+", digits, other.name, count=1))
            raise LarcError(f"{missing}: the file is missing; it is the {part} of {held.name}")


def _matrix(path: Path) -> list[float]:
    text = re.sub(r"(?m)^\s*#.*", "", read_text(path, _MOST_MATRIX_BYTES))
    try:  # Windows writes an infinity as 1.#INF
        return [float("nan" if "#" in word else word) for word in re.findall(r"[^\s,;\[\]]+", text)]
    except ValueError:
        raise LarcError("this is not a matrix of numbers") from None


def _subfolders(folder: Path, names: Iterable[str]) -> list[Path]:
    found = {path.name.lower(): path for path in _listed(folder) if not path.suffix and path.is_dir()}
    return [found[name] for name in names if name in found]


def _listed(folder: Path) -> list[Path]:
    with at(folder):
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
