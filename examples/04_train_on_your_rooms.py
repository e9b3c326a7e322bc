"""Train from nothing on (room, sentence, answer) triples, with no labels. Generated rooms stand in for yours."""

import json
from pathlib import Path

import larc

folder = Path("runs/examples/training")
folder.mkdir(parents=True, exist_ok=True)

rooms = [larc.generate_room(seed) for seed in range(50)]
(folder / "rooms.json").write_text(json.dumps([room.to_dict() for room in rooms]))
for name, part in (("train.json", rooms[:40]), ("test.json", rooms[40:])):
    (folder / name).write_text(json.dumps([row for room in part for row in larc.generate_sentences(room, 40)]))

model = larc.train(folder / "rooms.json", folder / "train.json", folder / "model", epochs=4, overwrite=True)
report = larc.evaluate(
    folder / "rooms.json", folder / "test.json", model=model, labels="hidden", report=folder / "failures.html"
)
print(f"{report.accuracy:.0%} of {report.rows} sentences are right in new rooms; {folder}/failures.html shows the rest")
