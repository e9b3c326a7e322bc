"""Follow a run as it goes, and read its log afterwards."""

import json
from pathlib import Path

import larc

rooms = [larc.generate_room(seed) for seed in range(8)]
Path("rooms.json").write_text(json.dumps([room.to_dict() for room in rooms]))
Path("rows.json").write_text(json.dumps([row for room in rooms for row in larc.generate_sentences(room, 12)]))


def watch(row, model):
    """`row` could go straight to a tracker, and `model` is the run's so far."""
    print(f"epoch {row['epoch']}: naming loss {row['loss_naming']:.2f};", model.ground(rooms[0], "the door"))


larc.train("rooms.json", "rows.json", "watched", epochs=2, callback=watch, overwrite=True, quiet=True)
print(Path("watched/log.csv").read_text())
