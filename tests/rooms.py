"""Small rooms whose right answers can be seen at a glance."""

import json

import larc

CHAIR = (0.5, 0.5, 0.9)
SMALL = {"shape": {"width": 32, "layers": 1}}  # a network that trains in moments


def box(name, x, y, size=CHAIR, bottom=0.0, label=None, **more):
    """`name` is the id; its first word is the label, unless one is given."""
    center = [x, y, bottom + size[2] / 2]
    return {"id": name, "label": label or name.split()[0], "center": center, "size": list(size), **more}


def room(*objects):
    return larc.Scene.from_dict({"objects": list(objects)})


def walled(*objects, width=8, depth=6):
    """A room from (0, 0) to (width, depth)."""
    return room(
        box("floor", width / 2, depth / 2, (width, depth, 0.06), -0.06),
        box("wall south", width / 2, -0.05, (width, 0.1, 2.5)),
        box("wall north", width / 2, depth + 0.05, (width, 0.1, 2.5)),
        box("wall west", -0.05, depth / 2, (0.1, depth, 2.5)),
        box("wall east", width + 0.05, depth / 2, (0.1, depth, 2.5)),
        *objects,
    )


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def flat():
    """A kitchen and a study, with two each of mugs, books and bins."""
    red, blue, green, cup, book = [200, 30, 30], [30, 60, 190], [40, 150, 60], (0.1, 0.1, 0.1), (0.2, 0.15, 0.03)
    kitchen = [
        box("counter", 1, 0.3, (2, 0.6, 0.9)),
        box("mug red", 0.4, 0.3, cup, 0.9, color=red, owner="Anna"),
        box("bowl", 1.4, 0.3, (0.2, 0.2, 0.08), 0.9),
        box("bin kitchen", 0.3, 2, (0.3, 0.3, 0.6), label="trash can"),
        box("window", 0, 3, (0.05, 1, 1), 1),
    ]
    study = [
        box("desk", 7, 0.4, (1.4, 0.7, 0.75)),
        box("mug blue", 7.2, 0.4, cup, 0.75, color=blue, owner="Tom"),
        box("lamp", 7.5, 0.4, (0.2, 0.2, 0.4), 0.75),
        box("table", 4.5, 3.5, (1, 0.6, 0.5)),
        box("book red", 4.3, 3.5, book, 0.5, color=red),
        box("remote", 4.8, 3.5, (0.05, 0.18, 0.02), 0.5),
        box("shelf", 7.7, 3.5, (0.4, 1, 1.2)),
        box("book green", 7.7, 3.5, book, 1.2, color=green),
        box("bin study", 7.7, 2, (0.3, 0.3, 0.4), label="trash can"),
        box("plant", 5.5, 5),
    ]
    return room(*(its | {"region": "kitchen"} for its in kitchen), *(its | {"region": "study"} for its in study))
