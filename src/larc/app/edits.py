"""The file that keeps the changes which a user makes to a room's boxes."""

from itertools import count
from pathlib import Path

from larc.errors import LarcError
from larc.formats.writers import require_scene_path, write_scenes
from larc.scene.scene import Scene


class EditedFile:
    """Unless `path` is given, the first change takes a name that is free: `stem` and ".edited.json"."""

    def __init__(self, stem: Path, path: Path | None = None) -> None:
        self._stem, self.path = stem, path

    @classmethod
    def chosen(cls, source: Path, room: str | None, save: Path | None, overwrite: bool) -> EditedFile:
        """From the options of `larc view`. By default it is in the current folder, as corrections are."""
        if save:
            require_scene_path(save, overwrite)
            if not save.parent.is_dir():
                raise LarcError(f"{save}: the folder does not exist")
            if room and save.resolve() == source.resolve():
                raise LarcError(f"{save}: its other rooms would be lost; choose another file for --save")
        return cls(Path(source.resolve().stem.partition(".edited")[0]), save)

    def write(self, scene: Scene) -> None:
        names = (Path(f"{self._stem}.edited{f'-{number}' * (number > 1)}.json") for number in count(1))
        path = self.path or next(name for name in names if not name.exists())
        write_scenes(path, [scene])
        self.path = path
