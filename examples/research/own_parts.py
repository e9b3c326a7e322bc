"""Train with your own loss, operator and object encoder, and load the model again."""

import json
from pathlib import Path

import torch

import larc
from larc import toolkit


class Encoder(torch.nn.Sequential):
    """Names each box by itself, with no attention over the room."""

    def __init__(self):
        super().__init__(torch.nn.Linear(toolkit.OBJECT_FEATURES, 64), torch.nn.GELU(), torch.nn.Linear(64, 96))

    def forward(self, objects):
        return super().forward(objects.boxes)


def weakest_link(batch, scores):
    """A description is as likely as its least likely part. It runs on torch to train, and on numpy to answer."""
    usual = toolkit.OPERATORS["probabilistic"].by_kind["binary"](batch, scores)
    xp = toolkit.namespace(usual.values)
    return usual._replace(values=xp.minimum(batch.input(0), xp.log(usual.truths + 1e-6)))


def converses(batch):
    """If A is left of B, then B is right of A."""
    difference = batch.relation_logits("left").sigmoid() - batch.relation_logits("right").sigmoid().mT
    return difference[batch.present[:, :, None] & batch.present[:, None]].square().mean()


folder = Path("runs/examples/parts")
folder.mkdir(parents=True, exist_ok=True)

rooms = [larc.generate_room(seed) for seed in range(8)]
(folder / "rooms.json").write_text(json.dumps([room.to_dict() for room in rooms]))
(folder / "rows.json").write_text(json.dumps([row for room in rooms for row in larc.generate_sentences(room, 24)]))

operators, losses = {"binary": weakest_link}, {"converses": converses}
larc.train(
    folder / "rooms.json",
    folder / "rows.json",
    folder / "model",
    encoder=Encoder(),
    operators=operators,
    losses=losses,
    epochs=1,
    overwrite=True,
)
model = larc.load(folder / "model", encoder=Encoder(), operators=operators)  # the folder has the weights, and no code
print(model.ground(rooms[0], "the chair closest to the door"))
