"""Follow a run as it goes, and read its log afterwards."""

import json
from pathlib import Path

import larc

folder = Path("runs/examples/log")
folder.mkdir(parents=True, exist_ok=True)

rooms = [larc.generate_room(seed) for seed in range(8)]
(folder / "rooms.json").write_text(json.dumps([room.to_dict() for room in rooms]))
(folder / "rows.json").write_text(json.dumps([row for room in rooms for row in larc.generate_sentences(room, 12)]))


def watch(row, model):
    """`row` could go straight to a tracker, and `model` is the run's so far."""
    print(f"epoch {row['epoch']}: naming loss {row['loss_naming']:.2f};", model.ground(rooms[0], "the door"))


larc.train(
    folder / "rooms.json", folder / "rows.json", folder / "model", epochs=2, callback=watch, overwrite=True, quiet=True
)
print((folder / "model/log.csv").read_text())
