"""Ground sentences on the boxes that your own detector gives."""

import larc

# Metres, z up. A label with a score is evidence, not fact; a box needs no label at all.
detections = [
    {"id": "a", "label": "table", "score": 0.95, "center": [2.0, 2.0, 0.38], "size": [1.4, 0.8, 0.76]},
    {"id": "b", "label": "chair", "score": 0.90, "center": [2.0, 1.3, 0.45], "size": [0.5, 0.5, 0.9]},
    {"id": "c", "label": "chair", "score": 0.70, "center": [4.2, 3.4, 0.45], "size": [0.5, 0.5, 0.9], "yaw": 0.6},
    {"id": "d", "label": "door", "score": 0.85, "center": [5.0, 3.0, 1.0], "size": [0.1, 0.9, 2.0]},
    {"id": "e", "center": [0.3, 0.3, 0.2], "size": [0.3, 0.3, 0.4]},
]
scene = larc.Scene.from_dict({"objects": detections})
model = larc.load()

for answer in model.ground_many(scene, ["the chair by the door", "the chair farthest from the door"]):
    print(f"{answer.text}: {answer.status}, object {answer.best}, probability {answer.probability:.2f}")
print("object c is", model.describe(scene, "c"))
