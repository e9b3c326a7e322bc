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
