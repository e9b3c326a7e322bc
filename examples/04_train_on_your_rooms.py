"""Train from nothing on (room, sentence, answer) triples, with no labels. Generated rooms stand in for yours."""

import json
from pathlib import Path

import larc

rooms = [larc.generate_room(seed) for seed in range(50)]
Path("rooms.json").write_text(json.dumps([room.to_dict() for room in rooms]))
for name, part in (("train.json", rooms[:40]), ("test.json", rooms[40:])):
    Path(name).write_text(json.dumps([row for room in part for row in larc.generate_sentences(room, 40)]))

model = larc.train("rooms.json", "train.json", "runs/mine", epochs=4, overwrite=True)
report = larc.evaluate("rooms.json", "test.json", model=model, labels="hidden", report="failures.html")
print(f"{report.accuracy:.0%} of {report.rows} sentences are right in new rooms; failures.html shows the rest")
