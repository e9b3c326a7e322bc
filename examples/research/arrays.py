"""Get noun scores and relation matrices as numpy arrays."""

from pathlib import Path

import larc

model, scene = larc.load(), larc.read_scene(Path(__file__).parents[1] / "room.json")
labels = [item.label for item in scene.objects]

by_shape = model.noun_scores(scene.without_labels())  # [objects, nouns]
print(by_shape.shape, dict(zip(labels, (model.nouns[best] for best in by_shape.argmax(1)), strict=True)))

above = model.relation_matrix(scene, "above")  # [objects, anchors]
picture, couch = model.noun_scores(scene, ["picture", "couch"]).T
print("above the couch is the", labels[(picture * (above @ couch)).argmax()])
