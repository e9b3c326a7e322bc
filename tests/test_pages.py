"""The viewer and the pages, in a real browser."""

import json
import math
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit
from urllib.request import urlopen

import browsing
import pytest
from playwright.sync_api import expect
from rooms import box, read_lines, walled, write_lines
from scanning import RGB, XYZ

import larc

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> **bold** =1+1"
KITCHEN = {"name": "kitchen", "polygon": [[0, 0], [3, 0], [3, 6], [0, 6]]}
BOXES = walled(
    box("table", 4, 3, (1.4, 0.8, 0.75)), box("chair west", 2.5, 3) | {"color": [200, 30, 30]},
    box("chair east", 5.5, 3), box("door", 7.9, 3, (0.1, 0.9, 2)), box(HOSTILE, 1, 5, label=f"{HOSTILE} lamp"),
)  # fmt: skip
CEILING = {"id": "ceiling", "label": "ceiling", "center": [4, 3, 2.6], "size": [8, 6, 0.1]}
SCENE = larc.Scene.from_dict(BOXES.updated([CEILING]).to_dict() | {"regions": [KITCHEN]})
CUT_OFF = """() => [...document.querySelectorAll("aside *, main *, #detail *")].filter((part) => {
  const { left, right, width } = part.getBoundingClientRect(), edge = part.closest("aside, main, #detail");
  const bounds = edge.getBoundingClientRect();
  return width && (left < bounds.left - 1 || right > Math.min(bounds.right, innerWidth) + 1);
}).map((part) => part.outerHTML)"""
WIDTHS = (375, 720, 960)


@pytest.fixture(scope="module")
def browser():
    if not browsing.CHROMIUM:
        pytest.skip("chromium is not installed")
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """No page may have an error, reach beyond its own server, or take text for markup."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 800}, has_touch=True), []
    page.on("pageerror", lambda error: faults.append(error))
    own = ("http://127.0.0.1:", "file:", "blob:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request))
    yield page
    assert (faults, page.locator("img").count()) == ([], 0)
    page.close()


@pytest.fixture
def viewer(model, tmp_path):
    with browsing.serving(model, SCENE, tmp_path / "taught.jsonl") as viewer:
        yield viewer


def ask(page, text):
    page.fill("#text", text)
    page.keyboard.press("Enter")
    expect(page.locator("#sentence")).to_have_text(text)


def visit(page, viewer):
    page.goto(viewer.url)
    expect(page.locator("#title")).to_have_text("scene")


def place(page, object_id):
    x, y = page.evaluate("id => view.byId.get(id).outline.middle", object_id)
    return {"x": x, "y": y}


def color(page, object_id):
    """Just below the middle, clear of the name."""
    pixel = "({x, y}) => [...view.over.getContext('2d').getImageData(x, y + 8, 1, 1).data]"
    return page.evaluate(pixel, place(page, object_id))


def marks(page):
    names = "Object.keys(COLORS).find((name) => COLORS[name] === color) ?? 'anchor'"
    return page.evaluate(f"Object.fromEntries([...view.marks].map(([id, {{color}}]) => [id, {names}]))")


def pose(page):
    return page.evaluate("view.camera.pose")


def send(viewer, method, path, body, **headers):
    connection = HTTPConnection(urlsplit(viewer.url).netloc)
    connection.request(method, path, json.dumps(body), headers)
    response = connection.getresponse()
    return response.status, response.read()


def test_a_sentence_lights_up_its_objects_and_the_trace_can_be_stepped_through(page, viewer):
    visit(page, viewer)
    red, green, *_ = color(page, "chair west")
    assert red > green + 100
    ask(page, "the chair closest to the door")
    expect(page.locator("#status")).to_contain_text("Found chair chair east")
    expect(page.locator("mark")).to_have_text(["the chair", "the door"])
    (_, green, blue, _), (_, less_green, more_blue, _) = color(page, "chair east"), color(page, "door")
    assert (green > blue, more_blue > less_green) == (True, True)

    page.locator("#trace button").first.click()
    assert marks(page) == {"chair west": "score", "chair east": "score"}
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#trace :focus")).to_contain_text("3. the chair closest to the door")


def test_each_kind_of_answer_is_shown_and_a_click_answers_a_question(page, viewer):
    visit(page, viewer)
    ask(page, "put the chair on the table")
    assert marks(page) == {"chair west": "contender", "chair east": "contender", "table": "destination"}
    expect(page.locator("#question")).to_contain_text("?")
    page.click("#room", position=place(page, "chair east"))
    expect(page.locator("#notes")).to_contain_text("“put” chair chair east on table table")
    expect(page.locator("#earlier li")).to_have_text(["put the chair on the table → ambiguous"])
    ask(page, "how far is it from the door?")
    expect(page.locator("#value")).to_have_text(re.compile(r"^2\.\d+ m$"))
    page.click("#forget")
    ask(page, "all the chairs")
    assert marks(page) == {"chair west": "target", "chair east": "target"}
    ask(page, "go to the kitchen")
    assert marks(page)["kitchen"] == "target"
    page.click("#forget")
    ask(page, "the chair on the table")
    expect(page.locator("#notes")).to_contain_text(re.compile(r"Not true of chair .*The room has: chair \(2\), table"))
    assert "target" not in marks(page).values()


def test_the_camera_can_be_the_viewer_and_the_page_is_saved_as_it_is_seen(page, viewer, tmp_path):
    visit(page, viewer)
    page.check("#camera")
    ask(page, "the chair to the left of the table")
    expect(page.locator("#status")).to_contain_text("chair west")
    page.mouse.move(500, 100)
    page.mouse.down()
    page.mouse.move(1065, 100, steps=3)
    page.mouse.up()
    expect(page.locator("#status")).to_contain_text("chair east")
    assert place(page, "chair east")["x"] < place(page, "table")["x"]
    turned = pose(page)

    page.reload()
    expect(page.locator("#status")).to_contain_text("chair east")
    assert (pose(page), page.input_value("#text")) == (turned, "the chair to the left of the table")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "saved.html")
    page.goto((tmp_path / "saved.html").as_uri())
    expect(page.locator("#status")).to_contain_text("chair east")
    assert pose(page) == turned


def test_keys_and_fingers_move_the_camera_and_nothing_is_cut_off(page, viewer):
    visit(page, viewer)
    home = pose(page)
    page.focus("#room")
    for key, changed in (("ArrowLeft", "heading"), ("Shift+ArrowUp", "focus"), ("+", "distance")):
        page.keyboard.press(key)
        assert pose(page)[changed] != home[changed]
    page.keyboard.press("Home")
    expect(page.locator("#room")).to_be_focused()
    assert pose(page)["focus"] == pytest.approx(home["focus"], abs=0.05)

    touch = page.context.new_cdp_session(page)
    for kind, fingers in (("touchStart", (700, 800)), ("touchMove", (750, 950)), ("touchEnd", ())):
        points = [{"x": x, "y": 400, "id": number} for number, x in enumerate(fingers)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    pinched = pose(page)
    assert pinched["distance"] == pytest.approx(home["distance"] / 2, rel=0.05)
    assert (pinched["heading"], pinched["focus"] == home["focus"]) == (home["heading"], False)

    # With its back to the door, the camera draws none of it, until it is asked for.
    page.evaluate("view.setCamera({heading: Math.PI, pitch: 0.05, distance: 1, focus: [2, 0, 0]})")
    assert page.evaluate("view.byId.get('door').outline.area") == 0
    ask(page, "the door")
    page.wait_for_function("() => view.byId.get('door').outline.middle")
    page.click("#reset")
    page.wait_for_function("() => view.byId.get('chair east').outline.top && view.camera.pitch > 0.5")
    page.evaluate("view.draw()")
    page.tap("#room", position=place(page, HOSTILE))
    expect(page.locator("#label")).to_have_value(f"{HOSTILE} lamp")
    page.click("summary")
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(CUT_OFF) == []
    picks = "[...Array(400).keys()].map((at) => view.objectAt((at % 20) * 28, (at / 20) * 35))"
    assert {"floor", "ceiling"} & set(page.evaluate(picks)) == {"floor"}


def test_a_correction_holds_at_once_and_can_be_undone(page, viewer, tmp_path):
    visit(page, viewer)
    text = f"the chair near the door {HOSTILE}"
    ask(page, text)
    page.click("#room", position=place(page, "table"))
    expect(page.locator("#description")).to_have_text("“the table”")
    page.click("#teach")
    expect(page.locator("#status")).to_have_text("Found table table")
    page.select_option("#objects", index=1 + SCENE.position(HOSTILE))
    page.click("#teach")
    expect(page.locator("#corrections li")).to_contain_text([HOSTILE, "a later one replaces it"])
    rows = [{"scan_id": "scene", "utterance": text, "target_id": target} for target in ("table", HOSTILE)]
    assert read_lines(tmp_path / "taught.jsonl") == rows
    assert json.loads(send(viewer, "POST", "/scenes/scene/ground", {"text": text})[1])["ids"] == [HOSTILE]
    page.locator("#corrections button").first.click()
    expect(page.locator("#status")).to_have_text("Found table table")
    expect(page.locator("#command")).to_contain_text("larc train --init default")


def test_boxes_are_changed_and_saved_in_a_new_file(page, viewer, tmp_path):
    (tmp_path / "room.edited.json").write_text("an earlier one")
    visit(page, viewer)
    ask(page, "Tom's stool in the den")
    page.click("#add")
    expect(page.locator("#label")).to_be_focused()
    fields = {"#label": "stool", "#region": "den", "#attributes": "owner: Tom", "#yaw": "90"}
    for field, value in (fields | {"[aria-label='Centre x']": "6", "[aria-label='Size z']": "0.7"}).items():
        page.fill(field, value)
        page.keyboard.press("Tab")
    page.wait_for_function("() => view.byId.get('0').box[5] === 0.7")
    expect(page.locator("#status")).to_contain_text("Found stool 0")
    page.click("#delete")
    expect(page.locator("#status")).to_contain_text("Not found")
    page.click("#restore")
    expect(page.locator("#status")).to_contain_text("Found stool 0")
    expect(page.locator("#saved")).to_contain_text("room.edited-2.json")
    *others, stool = larc.read_scene(tmp_path / "room.edited-2.json").objects
    assert (stool.label, stool.region, dict(stool.attributes)) == ("stool", "den", {"owner": "Tom"})
    assert (stool.center[0], stool.size[2], stool.yaw) == pytest.approx((6, 0.7, math.pi / 2))
    assert (tuple(others), (tmp_path / "room.edited.json").read_text()) == (SCENE.objects, "an earlier one")


def test_a_tab_follows_live_changes_and_a_restart(page, model, tmp_path):
    with browsing.serving(model, SCENE, tmp_path / "taught.jsonl") as viewer:
        visit(page, viewer)
        ask(page, "the chair closest to the door")
        send(viewer, "PATCH", "/scenes/scene", {"objects": [{"id": "chair west", "center": [7, 3, 0.4]}]})
        expect(page.locator("#status")).to_contain_text("chair west")
        send(viewer, "PATCH", "/scenes/scene", {"removed": [item.id for item in SCENE.objects]})
        expect(page.locator("#notes")).to_contain_text("The room is empty")
    expect(page.locator("#connection")).to_contain_text("has stopped")
    reordered = larc.Scene.from_dict({"objects": SCENE.to_dict()["objects"][::-1]})
    with browsing.serving(model, reordered, tmp_path / "taught.jsonl", urlsplit(viewer.url).port):
        expect(page.locator("#status")).to_contain_text("chair east")
        assert marks(page) == {"chair east": "target", "door": "anchor"}


def test_a_scan_is_drawn(page, model, tmp_path):
    with browsing.serving(model, larc.Scene.from_points(XYZ, RGB), tmp_path / "taught.jsonl") as viewer:
        page.goto(viewer.url)
        page.wait_for_function("() => view.points")
        drawn = "view.under.getContext('2d').getImageData(0, 0, 800, 800).data.filter(Boolean).length / 4"
        assert page.evaluate(drawn) > 50_000


def test_an_answer_is_one_file_and_shows_itself_in_a_notebook(page, run, model, tmp_path):
    (tmp_path / "room.json").write_text(json.dumps(SCENE.to_dict()))
    text = f"the lamp near the table. {HOSTILE}"
    assert run("ground", tmp_path / "room.json", text, "--html", tmp_path / "answer.html")[0] == 0
    page.goto((tmp_path / "answer.html").as_uri())
    expect(page.locator("#sentence")).to_have_text(text)
    expect(page.locator("#status")).to_contain_text(HOSTILE)
    expect(page.locator("#text")).to_be_hidden()
    (tmp_path / "notebook.html").write_text(model.ground(SCENE, "the chair near the door")._repr_html_(), "utf-8")
    page.goto((tmp_path / "notebook.html").as_uri())
    expect(page.frame_locator("iframe").locator("#status")).to_contain_text("chair east")


def test_failures_are_split_by_cause_and_can_be_filtered(page, run, tmp_path):
    seen = BOXES.to_dict()
    seen["objects"][-1]["label"] = "window"  # the detector's mistakes
    seen["objects"][-5]["label"] = "couch"
    true = walled(*BOXES.to_dict()["objects"][5:], box("window", 7, 5.9, (1, 0.1, 1), 1), box("couch", 4, 0.5))
    rows = [
        ("the chair closest to the door", "chair east"), (f"the chair closest to the door {HOSTILE}", "chair west"),
        ("the chair closest to the window", "chair east"), ("the door", "table"), ("the couch", "couch"),
        ("the piano", "door"),
    ]  # fmt: skip
    utterances = [{"scan_id": "scene", "utterance": text, "target_id": target} for text, target in rows]
    seen["objects"].append(box("spare", 4, 0.5, label="bench"))
    files = {"scenes": [true.to_dict()], "utterances": utterances, "detections": [seen]}
    options = [
        part for name, its in files.items() for part in (f"--{name}", write_lines(tmp_path / f"{name}.jsonl", its))
    ]
    assert run("eval", *options, "--labels", "given", "--report", tmp_path / "report.html")[0] == 0
    page.goto((tmp_path / "report.html").as_uri())
    causes = ["all: 5", "wrong parse: 2", "wrong noun: 1", "wrong anchor: 1", "wrong relation: 1"]
    expect(page.locator("#causes button")).to_have_text(causes)
    page.click("text=wrong relation: 1")
    expect(page.locator("#rows tr")).to_contain_text([HOSTILE])
    page.click("text=all: 5")
    page.fill("#filter", "WINDOW")
    expect(page.locator("#rows td:nth-child(2)")).to_have_text(["wrong anchor"])
    expect(page.locator("#detail")).to_contain_text("filter(scene(), window)")
    page.fill("#filter", "nothing of the kind")
    assert (page.inner_text("#detail"), page.evaluate("view.items")) == ("", [])
    page.fill("#filter", "")
    page.keyboard.press("Tab")
    for _ in rows[2:]:
        page.keyboard.press("ArrowDown")
    expect(page.locator("tr:focus td").last).to_have_text("refused")
    expect(page.locator("#detail")).to_contain_text("refused: the room has no piano")
    assert list(marks(page).values()) == ["target"]
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(CUT_OFF) == []


def test_only_its_own_page_can_drive_the_viewer(viewer, tmp_path):
    run = json.loads(send(viewer, "POST", "/viewer/ask", {})[1])["room"]["run"]
    call = {"run": run, "turn": {"text": "a chair"}, "id": "table"}
    for headers in ({"Origin": "http://elsewhere.test"}, {"Origin": "null"}, {"Host": "elsewhere.test"}):
        assert send(viewer, "POST", "/viewer/correct", call, **headers)[0] == 403
    assert b"started again" in send(viewer, "POST", "/viewer/correct", call | {"run": "an earlier one"})[1]
    assert not (tmp_path / "taught.jsonl").exists()
    assert send(viewer, "POST", "/viewer/correct", call)[0] == 200
    assert (tmp_path / "taught.jsonl").exists()


def test_an_address_that_others_can_reach_needs_the_token_that_was_printed(page, model, tmp_path, monkeypatch):
    monkeypatch.setattr("larc.app.viewer.is_loopback", lambda host: False)
    with browsing.serving(model, SCENE, tmp_path / "taught.jsonl") as viewer:
        assert send(viewer, "POST", "/viewer/ask", {})[0] == 401
        assert b"kitchen" not in send(viewer, "GET", "/", {})[1]
        visit(page, viewer)


def test_the_command_serves_on_loopback_until_it_is_stopped(room_file, tmp_path, refused):
    assert ".jsonl" in refused("view", room_file, "--teach", tmp_path / "rows.csv")
    assert "--overwrite" in refused("view", room_file, "--save", room_file)
    assert ".html" in refused("ground", room_file, "the chair", "--html", room_file)
    command = [sys.executable, "-m", "larc", "view", room_file, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            assert b"couch" in urlopen(f"{url}viewer/ask", b"{}").read()
        finally:
            process.send_signal(signal.SIGTERM)
