"""One photo's records of boxes, out of the files that labelling tools and detectors write."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from xml.etree import ElementTree

from larc.errors import LarcError
from larc.files import OTHER_COLUMN, field_name, json_lines, parse_json, read_text, table_rows, typed_id
from larc.formats.photos.corners import BOX_FIELDS, CORNER_FIELDS, as_number, named_layout

Record = dict[str, Any]
Placed = list[tuple[str, Record]]

_MOST_BYTES = 500_000_000
_LISTS = ("objects", "boxes", "bboxes", "detections", "predictions", "annotations", "shapes", "results", "instances")
_PHOTO_FIELDS = ("filename", "file", "image", "imagename", "imagepath", "imagefilename", "photo", "imageid")
_SIZE_FIELDS = (("imagewidth", "imageheight"), ("originalwidth", "originalheight"), ("width", "height"))
_BESIDE_BOXES = {"labels": "label", "classes": "label", "classnames": "class_name", "names": "name", "scores": "score"}
_BESIDE_BOXES |= {"textlabels": "class_name", "confidences": "score", "ids": "id"}
_PERCENT = 100
_YOLO_COLUMNS = 5  # and then perhaps a score


class Annotations(NamedTuple):
    records: Placed  # each with its place in the file
    size: tuple[float, float] | None = None  # the width and height of the image that they were drawn on, if it is said


def read_annotations(path: Path, photo_name: str | None) -> Annotations:
    """`photo_name` picks the photo's own boxes out of a file that has several photos'."""
    suffix = path.suffix.lower()
    if suffix == ".txt" and not path.stat().st_size:  # YOLO's way of saying that nothing is there
        return Annotations([])
    text = read_text(path, _MOST_BYTES)
    match suffix:
        case ".json":
            return annotations_in(parse_json(text), photo_name)
        case ".jsonl" | ".ndjson":
            return _from_list(list(json_lines(text)), photo_name)
        case ".csv" | ".tsv":
            return _from_table(text, photo_name)
        case ".xml":
            return _from_voc(text)
        case ".txt":
            return _from_yolo(text, path.with_name("classes.txt"))
    raise LarcError("a file of boxes must be .json, .jsonl, .csv, .xml (Pascal VOC) or .txt (YOLO)")


def annotations_in(data: Any, photo_name: str | None) -> Annotations:
    """From parsed JSON, in which lists may also be arrays or tensors."""
    if isinstance(data := _plain(data), list):
        return _from_list([(f"item {index}", _plain(item)) for index, item in enumerate(data)], photo_name)
    if not isinstance(data, Mapping):
        raise LarcError("the boxes must be a list, or an object that holds one")
    fields = _by_field_name(data)
    if isinstance(fields.get("images"), list) and isinstance(fields.get("annotations"), list):
        return _from_coco(fields, photo_name)
    if isinstance(fields.get("data"), Mapping) and {"annotations", "predictions"} & fields.keys():
        return _from_label_studio(fields)
    if not (name := _list_name(fields)):
        if fields.keys() & {*BOX_FIELDS, *CORNER_FIELDS}:
            return _from_list([("the box", data)], photo_name)
        raise LarcError(f"there is no list of boxes; call it one of {', '.join(_LISTS[:4])}")
    records = [(f"{name}[{index}]", _as_record(_plain(item))) for index, item in enumerate(fields[name])]
    for plural, singular in _BESIDE_BOXES.items():
        if isinstance(values := fields.get(plural), list) and not any(isinstance(its, Mapping) for its in fields[name]):
            if len(values) != len(records):
                raise LarcError(f"there are {len(records)} {name}, but {len(values)} {plural}")
            for (_, record), value in zip(records, values, strict=True):
                record[singular] = value
    image = fields["image"] if isinstance(fields.get("image"), Mapping) else {}
    if name == "predictions":
        records = [(place, _as_roboflow_means(record)) for place, record in records]
    return _from_list(records, photo_name)._replace(size=_stated_size(fields) or _stated_size(_by_field_name(image)))


def _from_list(items: list[tuple[str, Any]], photo_name: str | None) -> Annotations:
    """Of boxes, or of photos that each have their own."""
    records = [(place, _as_record(item)) for place, item in items]
    records = _of_the_photo(records, lambda record: _photo_named(_by_field_name(record)), photo_name)
    first = _by_field_name(records[0][1]) if records else {}
    if len(records) == 1 and _list_name(first):
        return annotations_in(records[0][1], None)
    has_corners = "xmax" in first  # beside which, a width and a height may be the image's
    is_shared = len({str(_stated_size(_by_field_name(record))) for _, record in records}) == 1
    is_of_the_image = "imagewidth" in first or (has_corners and "filename" in first and is_shared)
    return Annotations(records, _stated_size(first) if is_of_the_image else None)


def _from_coco(fields: Record, photo_name: str | None) -> Annotations:
    images, categories, boxes = (
        [(f"{name}[{index}]", _as_record(item)) for index, item in enumerate(fields.get(name) or [])]
        for name in ("images", "categories", "annotations")
    )
    own = _of_the_photo(images, lambda image: image.get("file_name"), photo_name)
    if len(own) != 1:
        raise LarcError(f"{len(own)} of the images are this photo, where one must be")
    [(_, image)], names = own, {str(its.get("id")): its.get("name") for _, its in categories}
    records = [
        (place, {"label": names.get(str(box.get("category_id")))} | {"category_id": None} | box)
        for place, box in boxes
        if str(box.get("image_id", image.get("id"))) == str(image.get("id")) and not box.get("iscrowd")
    ]
    return Annotations(records, _stated_size(_by_field_name(image)))


def _from_label_studio(task: Record) -> Annotations:
    records, passes = [], task.get("annotations") or task.get("predictions") or [{}]
    for index, result in enumerate(_as_record(passes[0]).get("result") or []):
        value = _as_record(_as_record(result).get("value"))
        if value.get("rotation"):
            raise LarcError(f"result[{index}]: the box is rotated, and only upright ones are read")
        if value.keys() >= {"x", "y", "width", "height"}:
            shares = [as_number(value[key], key) / _PERCENT for key in ("x", "y", "width", "height")]
            label = next(iter(value.get("rectanglelabels") or value.get("labels") or []), None)
            records.append((f"result[{index}]", {"xywh": shares, "label": label, "score": result.get("score")}))
    return Annotations(records)


def _from_table(text: str, photo_name: str | None) -> Annotations:
    def missing(keys: Collection[str]) -> list[str]:
        has_box = named_layout(keys) or not set(BOX_FIELDS).isdisjoint(keys)
        return [] if has_box else [name for name in ("xmin", "ymin", "xmax", "ymax") if name not in keys]

    def cell(key: str, written: str) -> Any:
        if key in BOX_FIELDS:
            return re.findall(r"[^\s,;\[\]()]+", written)
        return {"true": True, "false": False}.get(written.lower(), typed_id(written))

    names = {name + unit: name for name in (*CORNER_FIELDS, *BOX_FIELDS) for unit in ("", "px", "pixels")}
    rows = table_rows(text, names, missing, keep_others=True)
    records = [
        (place, {key.removeprefix(OTHER_COLUMN): cell(key, written) for key, written in row.items()})
        for place, row in rows
    ]
    return _from_list(records, photo_name)


def _from_voc(text: str) -> Annotations:
    def children(element: ElementTree.Element | None) -> Record:
        return {child.tag: (child.text or "").strip() for child in (() if element is None else element)}

    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise LarcError(f"not valid XML ({error})") from None
    if root.tag != "annotation":
        raise LarcError(f"the XML is not Pascal VOC: its root is <{root.tag:.40}>, and not <annotation>")
    records = [
        (f"object {number}", {"label": item.findtext("name"), "box": children(item.find("bndbox"))})
        for number, item in enumerate(root.findall("object"), 1)
    ]
    return Annotations(records, _stated_size(children(root.find("size"))))


def _from_yolo(text: str, classes: Path) -> Annotations:
    names = dict(enumerate(read_text(classes).splitlines())) if classes.is_file() else {}
    records = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (cells := line.split()):
            continue
        are_shares = all(re.fullmatch(r"[01]?(\.\d*)?|[\d.]+e-\d+", cell) for cell in cells[1:])
        if len(cells) not in (_YOLO_COLUMNS, _YOLO_COLUMNS + 1) or not are_shares:
            raise LarcError(f"line {number}: a YOLO line is a class, then x, y, width and height from 0 to 1")
        label = names.get(int(cells[0])) if cells[0].isdecimal() else cells[0]
        score = next(iter(cells[_YOLO_COLUMNS:]), None)
        records.append((f"line {number}", {"cxcywh": cells[1:_YOLO_COLUMNS], "label": label, "score": score}))
    return Annotations(records)


def _of_the_photo(records: Placed, photo_of: Callable[[Record], Any], photo_name: str | None) -> Placed:
    """Where all are of one photo, that is this one, whatever it is called now."""
    names = [PureWindowsPath(str(photo_of(record) or "")).name.lower() for _, record in records]
    if len(set(names)) <= 1:
        return records
    wanted = Path((photo_name or "").lower())
    # COCO's results give a photo's number, and Label Studio puts a prefix before its name.
    for fits in (
        lambda name: name == wanted.name,
        lambda name: name.lstrip("0") == wanted.stem.lstrip("0") or re.sub(r"^[0-9a-f]{8}-", "", name) == wanted.name,
    ):
        if photo_name and (own := [its for its, name in zip(records, names, strict=True) if name and fits(name)]):
            return own
    raise LarcError(f"the boxes are of {len(set(names))} photos, and none of them is called {photo_name!r}")


def _photo_named(fields: Record) -> Any:
    fields = fields | (_by_field_name(fields["data"]) if isinstance(fields.get("data"), Mapping) else {})
    return next((fields[key] for key in _PHOTO_FIELDS if isinstance(fields.get(key), str | int)), None)


def _as_roboflow_means(record: Record) -> Record:
    """Its `x` and `y` are a box's centre."""
    is_roboflow = record.keys() >= {"x", "y", "width", "height", "class", "confidence"}
    return {{"x": "cx", "y": "cy"}.get(key, key): value for key, value in record.items()} if is_roboflow else record


def _list_name(fields: Record) -> str | None:
    return next((name for name in _LISTS if isinstance(fields.get(name), list)), None)


def _stated_size(fields: Record) -> tuple[float, float] | None:
    for across, down in _SIZE_FIELDS:
        if fields.get(across) and fields.get(down):
            size = as_number(fields[across], across), as_number(fields[down], down)
            return size if min(size) > 0 else None
    return None


def _as_record(item: Any) -> Record:
    return dict(item) if isinstance(item, Mapping) else {"box": item}


def _by_field_name(record: Mapping[Any, Any]) -> Record:
    return {field_name(str(key)): _plain(value) for key, value in record.items()}


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value) if isinstance(value, tuple) else value
