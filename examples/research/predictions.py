"""Write each row's prediction, a ScanRefer submission, and ReferIt3D's leaderboard figures."""

import json
from pathlib import Path

import larc

room = larc.generate_room(0)
Path("boxes.json").write_text(json.dumps(room.to_dict()))
Path("val.json").write_text(json.dumps(larc.generate_sentences(room, 20)))
larc.evaluate("boxes.json", "val.json", predictions="rows.csv", referit3d="referit3d.csv", overwrite=True)
print(Path("referit3d.csv").read_text())

# A hidden test set has no targets. Its keys only name its rows.
hidden = [{"scene_id": room.id, "object_id": "41", "ann_id": "0", "description": "this is the door."}]
Path("test.json").write_text(json.dumps(hidden))
print(larc.predict("boxes.json", "test.json", "pred.zip", format="scanrefer", overwrite=True))
