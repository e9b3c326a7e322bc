"""Learn words from per-object features. Here they are two sensor readings; they could be any model's embeddings."""

import json
import random
from pathlib import Path

import larc

READINGS = {"mug": [65.0, 0.3], "candle": [90.0, 0.1], "can": [5.0, 0.4]}  # degrees, and kilograms


def shelf(name):
    """Three boxes of one size, in any order."""
    things = enumerate(random.Random(name).sample(list(READINGS), 3))
    boxes = [{"id": its, "center": [x, 0, 1], "size": [0.1] * 3, "features": READINGS[its]} for x, its in things]
    return {"id": name, "objects": boxes}


folder = Path("runs/examples/features")
folder.mkdir(parents=True, exist_ok=True)

rows = [{"scan_id": room, "utterance": f"the {its}", "target_id": its} for room in "abcdefgh" for its in READINGS]
(folder / "rooms.json").write_text(json.dumps([shelf(room) for room in "abcdefgh"]))
(folder / "rows.json").write_text(json.dumps(rows))
model = larc.train(folder / "rooms.json", folder / "rows.json", folder / "model", epochs=10, overwrite=True, quiet=True)

scene = larc.Scene.from_dict(shelf("new"))  # no id ever reaches the model
print("the candle is", model.ground(scene, "the candle").best)
