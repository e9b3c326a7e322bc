"""Teach a new noun from ten examples, then use it in a room that was not among them."""

import json
from pathlib import Path

import larc

folder = Path("runs/examples/teaching")
folder.mkdir(parents=True, exist_ok=True)

rooms = [
    room for room in map(larc.generate_room, range(60)) if sum(item.label == "plant" for item in room.objects) == 1
]
plants = {room.id: next(item.id for item in room.objects if item.label == "plant") for room in rooms}
rows = [{"scan_id": room.id, "utterance": "the fern", "target_id": plants[room.id]} for room in rooms[:10]]
(folder / "rooms.json").write_text(json.dumps([room.to_dict() for room in rooms[:10]]))
(folder / "ferns.json").write_text(json.dumps(rows))

print("before:", larc.load().ground(rooms[10], "the fern"))
model = larc.train(
    folder / "rooms.json", folder / "ferns.json", folder / "model", init="default", overwrite=True, quiet=True
)
answer = model.ground(rooms[10], "the fern")
print("after:", answer, "which is a", answer.object["label"])
