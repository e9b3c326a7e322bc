"""Write each row's prediction, a ScanRefer submission, and ReferIt3D's leaderboard figures."""

import json
from pathlib import Path

import larc

folder = Path("runs/examples/predictions")
folder.mkdir(parents=True, exist_ok=True)

room = larc.generate_room(0)
(folder / "boxes.json").write_text(json.dumps(room.to_dict()))
(folder / "val.json").write_text(json.dumps(larc.generate_sentences(room, 20)))
larc.evaluate(
    folder / "boxes.json",
    folder / "val.json",
    predictions=folder / "rows.csv",
    referit3d=folder / "referit3d.csv",
    overwrite=True,
)
print((folder / "referit3d.csv").read_text())

# A hidden test set has no targets. Its keys only name its rows.
hidden = [{"scene_id": room.id, "object_id": "41", "ann_id": "0", "description": "this is the door."}]
(folder / "test.json").write_text(json.dumps(hidden))
print(
    larc.predict(folder / "boxes.json", folder / "test.json", folder / "pred.zip", format="scanrefer", overwrite=True)
)
