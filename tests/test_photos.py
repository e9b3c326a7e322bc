"""Grounding in photos. A stand-in tells each crop by its colour, so nothing here is downloaded."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import larc
from larc.concepts.word_vectors import word_vectors
from larc.networks.hub import LOOK_MODEL
from larc.photos.words import COLORS, EVERYDAY

SIZE = 400, 300
YELLOW, RED, BROWN, GREEN, BLUE = (240, 220, 30), (200, 25, 25), (120, 75, 35), (30, 150, 50), (30, 60, 200)
SHOWN = {YELLOW: ("boat", "yellow object"), RED: ("boat", "red object"), BROWN: ("dog", "brown object")}
SHOWN |= {GREEN: ("person", "man", "green object"), BLUE: ("person", "woman", "blue object")}
HARBOUR = [
    ("boat", YELLOW, (20, 200, 140, 260)),
    ("boat", YELLOW, (170, 220, 220, 250)),
    ("boat", RED, (270, 200, 380, 270)),
    ("person", GREEN, (300, 140, 330, 215)),
    ("person", BLUE, (60, 40, 90, 130)),
    ("dog", BROWN, (100, 100, 140, 130)),
]
BOXES = [{"label": label, "box": list(box)} for label, _, box in HARBOUR]
CORNERS = "xmin", "ymin", "xmax", "ymax"


def harbour():
    image = Image.new("RGB", SIZE, "white")
    for _, color, (left, top, right, bottom) in HARBOUR:
        ImageDraw.Draw(image).rectangle((left, top, right - 1, bottom - 1), color)
    return image


def corners(scene, model):
    return [(its["label"], *its["box"].values()) for its in model.ground(scene, "the object").boxes]


@pytest.fixture(autouse=True)
def crops_seen(monkeypatch):
    """The stand-in gives a crop the bundled embeddings of what its middle pixel's colour stands for."""
    seen, words = [], word_vectors(LOOK_MODEL)
    usual, any_color = (words.of("caption", its).mean(0) for its in (EVERYDAY, [f"{its} object" for its in COLORS]))

    class Encoder:
        is_joint = True

        def photos(self, images):
            seen.extend(images)
            shown = (SHOWN[image.getpixel((image.width // 2, image.height // 2))] for image in images)
            return np.array([(words.of("caption", its) - usual).sum(0) for its in shown]), None

    def encoded(model, kind, captions):
        known = {"person": "person"} | {color: f"{color} object" for color in COLORS}
        parts = ([known[its] for its in caption.split() if its in known] for caption in captions)
        return [words.of(kind, own)[0] + (words.of(kind, own)[1:] - any_color).sum(0) for own in parts]

    monkeypatch.setattr("larc.photos.crops.pretrained_encoder", lambda *_: Encoder())
    monkeypatch.setattr("larc.concepts.word_vectors.encoded", encoded)
    return seen


@pytest.fixture
def photo(tmp_path):
    harbour().save(tmp_path / "harbour.png")
    return tmp_path / "harbour.png"


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("the smaller yellow boat", [1]),
        ("the smallest boat", [1]),
        ("the boat on the left", [0]),
        ("the boat on my right", [2]),
        ("the second boat from the right", [1]),
        ("the middle boat", [1]),
        ("the person at the top of the picture", [4]),
        ("the boat on the right side of the photo", [2]),
        ("the yellow boat to the left of the red boat and below the dog", [0]),
        ("the boat between the red boat and the large yellow boat", [1]),
        ("the person in the red boat", [3]),
        ("the boat with a person on it", [2]),
        ("the person closest to the dog", [4]),
        ("the boat that is not yellow", [2]),
        ("the woman", [4]),
        ("the man", [3]),
        ("the yellow boats", [0, 1]),
        ("the green boat", []),
        ("the piano", []),
        ("the boat next to the piano", []),
        ("the dog on the boat", []),
        ("the dog to the left of the woman", []),
        ("the boat above the dog", []),
        ("the four boats", []),
    ],
)
@pytest.mark.parametrize("is_labelled", [True, False])
def test_a_sentence_finds_its_boxes_and_a_false_one_none(model, text, ids, is_labelled):
    answer = model.ground(larc.read_photo(harbour(), BOXES if is_labelled else [box for *_, box in HARBOUR]), text)
    assert (answer.status, sorted(answer.ids), answer.ignored) == ("found" if ids else "not_found", ids, [])


@pytest.mark.parametrize(
    ("text", "ignored"),
    [
        ("the boat behind the dog", "behind"),
        ("the boat in front of the dog", "front of"),
        ("the nearest boat", "nearest"),
        ("the boat closest to me", "closest"),
        ("the boat in the background", "the background"),
        ("the boat that is 2 m long", "2 m long"),
        ("the boat to the dog's left", "left"),
    ],
)
def test_what_needs_depth_is_ignored(model, text, ignored):
    answer = model.ground(larc.read_photo(harbour(), BOXES), text)
    assert (answer.status, sorted(answer.contenders)) == ("ambiguous", [0, 1, 2])
    assert any(ignored in words for words in answer.ignored)


def test_each_mention_is_linked_to_its_box(model):
    scene = larc.read_photo(harbour(), BOXES)
    answer = model.ground(scene, "The dog is next to a woman. She is above a boat. It is brown.")
    linked = [(its["text"], its["id"]) for its in answer.phrases]
    assert linked == [("The dog", 5), ("a woman", 4), ("She", 4), ("a boat", 0), ("It", 5)]
    assert answer.phrases[2]["box"] == dict(zip(CORNERS, HARBOUR[4][2], strict=True))
    assert [its["id"] for its in model.ground(scene, "the woman and the red boat").phrases] == [4, 2]
    assert [its["id"] for its in model.ground(scene, "the red boat and the woman").phrases] == [2, 4]


def test_clothes_need_no_box_of_their_own(model):
    scene = larc.read_photo(harbour(), BOXES)
    answers = model.ground_many(scene, [f"the person in a {color} jacket" for color in ("blue", "green", "pink")])
    assert [(its.status, its.ids) for its in answers] == [("found", [4]), ("found", [3]), ("not_found", [])]


def test_what_lies_round_a_thing_is_not_its_colour(model, monkeypatch):
    monkeypatch.setitem(SHOWN, RED, ("boat", "red object", "blue object"))  # the model sees both
    sea = Image.new("RGB", SIZE, BLUE)
    ImageDraw.Draw(sea).rectangle((100, 140, 300, 165), RED)
    scene = larc.read_photo(sea, [{"label": "boat", "xyxy": [100, 100, 300, 200]}])
    assert [model.ground(scene, f"the {color} boat").status == "found" for color in ("red", "blue")] == [True, False]


def test_labels_and_attributes_need_no_image_model(model, crops_seen):
    boxes = [box | {"color": "green", "owner": owner} for box, owner in zip(BOXES, ("Tom", "Ann", "Bo"), strict=False)]
    scene = larc.read_photo(harbour(), boxes)
    answers = model.ground_many(scene, ["the smallest green boat", "Tom's boat", "the yellow boat", "the dog"])
    assert ([its.ids for its in answers], crops_seen) == ([[1], [0], [], []], [])


def test_crops_are_embedded_once(model, photo, crops_seen):
    for _ in range(2):
        assert model.ground(larc.read_photo(photo, BOXES), "the red boat").ids == [2]
    assert len(crops_seen) == len(BOXES)


def test_a_photo_answers_questions_but_gives_no_metres(model):
    scene = larc.read_photo(harbour(), BOXES)
    asked = {"how many boats are there?": 3, "what colour is the dog?": "brown", "is there a piano?": False}
    asked |= {"how tall is the dog?": None, "how far is the dog from the red boat?": None}
    assert {text: model.ground(scene, text).value for text in asked} == asked


def test_a_conversation_asks_by_place(model):
    talk = model.conversation(larc.read_photo(harbour(), BOXES))
    assert talk.ground("the yellow boat").question == "The one on the left, or the one on the right?"
    assert talk.ground("the one on the right").ids == [1]


@settings(max_examples=8)
@given(st.permutations(range(len(BOXES))), st.integers(1, 4))
def test_neither_order_nor_resolution_matters_and_a_mirror_swaps_sides(model, order, zoom):
    width, blank = zoom * SIZE[0], Image.new("1", (zoom * SIZE[0], zoom * SIZE[1]))
    boxes = [BOXES[at] | {"id": at, "box": zoom * np.array(BOXES[at]["box"])} for at in order]
    mirrored = [its | {"box": (its["box"] * (-1, 1, -1, 1) + (width, 0, width, 0))[[2, 1, 0, 3]]} for its in boxes]
    for records, side in ((boxes, "left"), (mirrored, "right")):
        texts = [f"the {side}most boat", f"the person to the {side} of the dog", "the boat farthest from the dog"]
        assert [its.ids for its in model.ground_many(larc.read_photo(blank, records), texts)] == [[0], [4], [2]]


# One dog at (100, 60) to (300, 240), as each tool writes it
NAMED = {"xmin": 100, "ymin": 60, "xmax": 300, "ymax": 240}
COCO = {
    "images": [{"id": 1, "file_name": "other.jpg"}, {"id": 2, "file_name": "harbour.png", "width": 400, "height": 300}],
    "annotations": [{"id": at, "image_id": at, "category_id": 18, "bbox": [50 * at, 60, 200, 180]} for at in (1, 2)],
    "categories": [{"id": 18, "name": "dog"}],
}
STUDIO = {"value": {"x": 25, "y": 20, "width": 50, "height": 60, "rotation": 0, "rectanglelabels": ["dog"]}}
CENTRED = {"x": 200, "y": 150, "width": 200, "height": 180}
FILES = {
    "pipeline.json": [{"score": 0.99, "label": "dog", "box": NAMED}],
    "ultralytics.json": [{"name": "dog", "class": 16, "box": {"x1": 100, "y1": 60, "x2": 300, "y2": 240}}],
    "arrays.json": {"boxes": [[100, 60, 300, 240]], "labels": ["dog"], "scores": [0.9]},
    "coco.json": COCO,
    "xywh.json": {"objects": [{"category": "dog", "xywh": [100, 60, 200, 180]}]},
    "xyxy.json": [{"label": "dog", "xyxy": [100, 60, 300, 240]}],
    "shares.json": [{"label": "dog", "box": [0.25, 0.2, 0.75, 0.8]}],
    "corner and size.json": [{"Label": "dog", "X": 100, "Y": 60, "Width": 200, "Height": 180}],
    "roboflow.json": {"predictions": [CENTRED | {"class": "dog", "confidence": 0.9}]},
    "createml.json": [{"image": "harbour.png", "annotations": [{"label": "dog", "coordinates": CENTRED}]}],
    "labelme.json": {
        "shapes": [{"label": "dog", "points": [[150, 120], [50, 30]]}],
        "imageWidth": 200,
        "imageHeight": 150,
    },
    "studio.json": [{"data": {"image": "/data/upload/harbour.png"}, "annotations": [{"result": [STUDIO]}]}],
    "lines.jsonl": json.dumps({"label": "dog", **NAMED}),
    "tensorflow.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n"
    "other.jpg,9,9,cat,1,1,5,5\nharbour.png,400,300,dog,100,60,300,240",
    "sheet.csv": "\ufeffMy boxes\n\nLabel;X min;Y min;X max;Y max\ndog;100,0;60;300;240\n;;;;\n",
    "voc.xml": "<annotation><object><name>dog</name><bndbox><xmin>100</xmin><ymin>60</ymin><xmax>300</xmax>"
    "<ymax>240</ymax></bndbox></object></annotation>",
    "yolo.txt": "1 0.5 0.5 0.5 0.6\n",
}


def written(folder, name, content):
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("name", FILES)
def test_each_tools_file_gives_the_same_box(model, photo, tmp_path, name):
    written(tmp_path, "classes.txt", "cat\ndog\n")
    assert corners(larc.read_photo(photo, written(tmp_path, name, FILES[name])), model) == [("dog", *NAMED.values())]


def test_a_bare_list_is_corners_unless_only_a_size_fits(model):
    for numbers, meant in (([10, 20, 50, 60], (10, 20, 50, 60)), ([100, 120, 50, 60], (100, 120, 150, 180))):
        assert corners(larc.read_photo(harbour(), [numbers]), model) == [(None, *meant)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([{"bbox": [10, 20, 50, 60]}], "bbox [10, 20, 50, 60] is ambiguous"),
        ([NAMED, NAMED | {"xmax": 900}], "item 1: the box [100, 60, 900, 240] is not inside the photo"),
        ([NAMED | {"xmax": 50}], "has no area"),
        ([NAMED | {"xmin": "left"}], "xmin must be a finite number"),
        ([{"center": [1, 2, 0], "size": [1, 1, 1]}], 'a box needs "xmin"'),
        ({"boxes": [NAMED], "width": 300, "height": 400}, "for an image of 300 x 400"),
        ([NAMED | {"image": name} for name in ("a.jpg", "b.jpg")], "none of them is called 'harbour.png'"),
        ({"boxes": [[1, 2, 3, 4]], "labels": []}, "1 boxes, but 0 labels"),
        ([NAMED] * 1_001, "over the limit of 1,000 boxes"),
    ],
)
def test_a_bad_file_of_boxes_is_refused_with_its_cause(refused, photo, tmp_path, content, cause):
    assert cause in refused("ground", photo, "the dog", "--boxes", written(tmp_path, "boxes.json", content))


@pytest.mark.parametrize(
    ("orientation", "turn"),
    [(3, "ROTATE_180"), (5, "TRANSPOSE"), (6, "ROTATE_90"), (7, "TRANSVERSE"), (8, "ROTATE_270")],
)
@pytest.mark.parametrize("suffix", [".png", ".tiff"])
def test_a_photo_is_turned_upright_as_its_exif_says(model, tmp_path, orientation, turn, suffix):
    stored, exif, path = harbour().transpose(Image.Transpose[turn]), Image.Exif(), tmp_path / f"photo{suffix}"
    exif[0x0112] = orientation
    stored.save(path, exif=exif)
    assert model.ground(larc.read_photo(path, BOXES), "the smaller yellow boat").object["center"] == [195, 235]
    if stored.size != SIZE and suffix == ".png":  # boxes drawn on the photo as it is stored, by a file that says so
        dog = Image.fromarray((np.asarray(stored) == BROWN).all(-1)).getbbox()
        boxes = {"width": stored.width, "height": stored.height, "boxes": [{"xyxy": dog}]}
        assert corners(larc.read_photo(path, boxes), model) == [(None, *HARBOUR[5][2])]


def test_the_command_line_answers_and_draws(run, refused, photo, room_file, tmp_path):
    boxes, drawn = written(tmp_path, "boxes.json", BOXES), tmp_path / "answer.svg"
    code, out, _ = run("ground", photo, "the smaller yellow boat", "--boxes", boxes, "--image", drawn)
    assert (code, out.splitlines()[0]) == (0, "found: boat 1 at (170, 220)-(220, 250), probability 0.98")
    assert "1: the smaller yellow boat" in drawn.read_text()
    code, out, _ = run("ground", photo, "the piano", "--boxes", boxes, "--json")
    assert (code, json.loads(out)["reason"]) == (1, "the photo has no piano among its boxes")
    assert run("ground", photo, "the dog", "--boxes", written(tmp_path, "answer.json", out))[0] == 0
    assert run("ground", photo, "the dog", "--boxes", written(tmp_path, "none.json", []))[0] == 1
    assert "--up goes with a room" in refused("ground", photo, "the dog", "--boxes", boxes, "--up", "y")
    assert "seen from its camera" in refused("ground", photo, "the dog", "--boxes", boxes, "--viewer", "1,2")
    assert "--boxes goes with a photo" in refused("ground", room_file, "the dog", "--boxes", boxes)
    assert "not a readable image" in refused("ground", written(tmp_path, "cut.jpg", "no"), "the dog", "--boxes", boxes)


def test_a_command_for_rooms_says_what_takes_a_photo(refused, photo):
    assert "`larc ground`" in refused("ask", photo, "how many boats are there?")
    assert "`larc ground`" in refused("describe", photo, "--object", "0")


def test_labelled_boxes_import_no_torch(photo, tmp_path):
    script = "import sys; from larc.app.cli import main; sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    arguments = (
        "ground",
        photo,
        "the boat below the dog",
        "--boxes",
        written(tmp_path, "boxes.json", BOXES[2:] + BOXES[:1]),
    )
    assert subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True).returncode == 0


def test_a_detector_supplies_the_boxes_and_the_crops_check_its_names(model, monkeypatch):
    from larc.networks import photo_detector

    class Detector:
        classes = ("boat", "person", "dog", "sheep")

        def __call__(self, image, least_score):
            shares = np.array([box for *_, box in HARBOUR]) / np.tile(SIZE, 2)
            return shares, np.full(6, 0.9), [label.replace("dog", "sheep") for label, *_ in HARBOUR]

    monkeypatch.setattr(photo_detector, "photo_detector", lambda *_: Detector())
    scene = larc.read_photo(harbour())
    dog, sheep, fenced = model.ground_many(scene, ["the dog", "the sheep", "the red boat next to the fence"])
    assert (dog.status, dog.object["box"]) == ("found", dict(zip(CORNERS, HARBOUR[5][2], strict=True)))
    assert sheep.status != "found"
    assert (fenced.status, fenced.ignored) == ("ambiguous", ["next", "the fence"])  # it could not have boxed one


def test_detr_loads_without_timm(tmp_path, monkeypatch):
    """A small DETR, stored as the published one is: with timm's names for its ResNet."""
    import torch
    import transformers
    from safetensors.torch import save_file

    from larc.networks import photo_detector

    monkeypatch.setitem(photo_detector._RESNET_DEPTHS, "resnet50", [1, 1, 1, 1])
    small = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    small |= {"num_queries": 2, "id2label": {0: "dog"}}
    backbone = transformers.AutoConfig.for_model("resnet", depths=[1, 1, 1, 1], out_indices=[4])
    weights = transformers.DetrForObjectDetection(
        transformers.DetrConfig(backbone_config=backbone, **small)
    ).state_dict()
    weights["class_labels_classifier.bias"] = torch.tensor([50.0, 0])

    def timm_name(name):
        name = name.replace("backbone.model.", "backbone.conv_encoder.model.").replace("embedder.embedder", "layer.0")
        name = re.sub(r"encoder\.stages\.(\d)\.layers", lambda found: f"layer{int(found[1]) + 1}", name)
        name = re.sub(r"layer\.(\d)\.convolution", lambda found: f"conv{int(found[1]) + 1}", name)
        name = re.sub(r"layer\.(\d)\.normalization", lambda found: f"bn{int(found[1]) + 1}", name)
        return name.replace("shortcut.convolution", "downsample.0").replace("shortcut.normalization", "downsample.1")

    save_file({timm_name(name): its for name, its in weights.items()}, tmp_path / "model.safetensors")
    written(tmp_path, "config.json", small | {"model_type": "detr", "backbone": "resnet50", "dilation": False})
    processor = {"image_processor_type": "DetrImageProcessor", "size": {"shortest_edge": 32, "longest_edge": 64}}
    written(tmp_path, "preprocessor_config.json", processor)
    assert [its.label for its in larc.read_photo(harbour(), detector=tmp_path).objects] == ["dog", "dog"]
