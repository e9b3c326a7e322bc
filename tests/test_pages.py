"""The viewer and the pages, in a real browser."""

import json
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.request import urlopen

import browsing
import pytest
from playwright.sync_api import expect
from rooms import box, read_lines, walled, write_lines
from scanning import RGB, XYZ

import larc

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> **bold** =1+1"
SCENE = walled(
    box("table", 4, 3, (1.4, 0.8, 0.75)), box("chair west", 2.5, 3), box("chair east", 5.5, 3),
    box("door", 7.9, 3, (0.1, 0.9, 2)), box(HOSTILE, 1, 5, label=f"{HOSTILE} lamp"),
)  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    if not browsing.CHROMIUM:
        pytest.skip("chromium is not installed")
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """No page may have an error, reach beyond its own server, or take text for markup."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(request))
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


def place(page, object_id):
    x, y = page.evaluate("at => view.outlines[at].middle", SCENE.position(object_id))
    return {"x": x, "y": y}


def color(page, object_id):
    return page.evaluate(
        "({x, y}) => [...view.over.getContext('2d').getImageData(x, y, 1, 1).data]", place(page, object_id)
    )


def test_a_sentence_lights_up_its_objects_and_the_trace_can_be_stepped_through(page, viewer):
    page.goto(viewer.url)
    plain = color(page, "chair west")
    ask(page, "the chair closest to the door")
    expect(page.locator("#status")).to_contain_text("Found chair chair east")
    expect(page.locator("mark")).to_have_text(["the chair", "the door"])
    (_, green, blue, _), (_, less_green, more_blue, _) = color(page, "chair east"), color(page, "door")
    assert (green > blue, more_blue > less_green, color(page, "chair west")) == (True, True, plain)

    page.locator("#trace button").first.click()
    assert color(page, "chair west")[0] > color(page, "chair west")[1] + 50
    page.keyboard.press("ArrowDown")
    expect(page.locator("[aria-pressed=true]")).to_contain_text("2. door")
    assert color(page, "chair west") == plain

    ask(page, "the chair")
    expect(page.locator("#contenders button")).to_have_count(2)
    ask(page, "the piano")
    expect(page.locator("#status")).to_contain_text("the room has no piano")


def test_the_camera_can_be_the_viewer(page, viewer):
    page.goto(viewer.url)
    page.check("#camera")
    ask(page, "the chair to the left of the table")
    expect(page.locator("#status")).to_contain_text("chair west")
    page.mouse.move(500, 100)
    page.mouse.down()
    page.mouse.move(1065, 100, steps=3)
    page.mouse.up()
    expect(page.locator("#status")).to_contain_text("chair east")
    assert place(page, "chair east")["x"] < place(page, "table")["x"]


def test_a_click_describes_and_a_correction_trains(page, viewer, tmp_path, run):
    page.goto(viewer.url)
    text = f"the chair near the door {HOSTILE}"
    ask(page, text)
    page.click("#room", position=place(page, "chair west"))
    expect(page.locator("#description")).to_contain_text("the chair ")
    page.click("#teach")
    expect(page.locator("#taught")).to_contain_text("larc train --init default")
    page.select_option("#objects", str(SCENE.position(HOSTILE)))
    page.click("#teach")
    expect(page.locator("#taught")).to_contain_text("2 corrections")
    rows = [{"scan_id": "scene", "utterance": text, "target_id": target} for target in ("chair west", HOSTILE)]
    assert read_lines(tmp_path / "taught.jsonl") == rows
    assert run(*page.inner_text("#taught code").split()[1:], "--epochs", 1)[0] == 0


def test_a_scan_is_drawn(page, model, tmp_path):
    with browsing.serving(model, larc.Scene.from_points(XYZ, RGB), tmp_path / "taught.jsonl") as viewer:
        page.goto(viewer.url)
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
    seen = SCENE.to_dict()
    seen["objects"][-1]["label"] = "window"  # the detector's mistakes
    seen["objects"][-5]["label"] = "couch"
    true = walled(*SCENE.to_dict()["objects"][5:], box("window", 7, 5.9, (1, 0.1, 1), 1), box("couch", 4, 0.5))
    rows = [
        ("the chair closest to the door", "chair east"), (f"the chair closest to the door {HOSTILE}", "chair west"),
        ("the chair closest to the window", "chair east"), ("the door", "table"), ("the couch", "couch"),
    ]  # fmt: skip
    utterances = [{"scan_id": "scene", "utterance": text, "target_id": target} for text, target in rows]
    seen["objects"].append(box("spare", 4, 0.5, label="bench"))
    files = {"scenes": [true.to_dict()], "utterances": utterances, "detections": [seen]}
    options = [
        part for name, its in files.items() for part in (f"--{name}", write_lines(tmp_path / f"{name}.jsonl", its))
    ]
    assert run("eval", *options, "--labels", "given", "--report", tmp_path / "report.html")[0] == 0
    page.goto((tmp_path / "report.html").as_uri())
    causes = ["all: 4", "wrong parse: 1", "wrong noun: 1", "wrong anchor: 1", "wrong relation: 1"]
    expect(page.locator("#causes button")).to_have_text(causes)
    page.click("text=wrong relation: 1")
    expect(page.locator("#rows tr")).to_contain_text([HOSTILE])
    page.click("text=all: 4")
    page.fill("#filter", "WINDOW")
    expect(page.locator("#rows td:nth-child(2)")).to_have_text(["wrong anchor"])
    expect(page.locator("#detail")).to_contain_text("filter(scene(), window)")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200), ({"Origin": "http://elsewhere.test"}, 403), ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 403), ({"Host": "elsewhere.test", "Origin": "http://elsewhere.test"}, 403),
    ],
)  # fmt: skip
def test_only_its_own_page_can_drive_the_viewer(viewer, tmp_path, headers, status):
    connection = HTTPConnection("127.0.0.1", viewer.server_port)
    connection.request(
        "POST", "/teach", '{"text": "a chair", "object": 0}', {"Content-Type": "application/json"} | headers
    )
    assert connection.getresponse().status == status
    assert (tmp_path / "taught.jsonl").exists() == (status == 200)
    connection.request("GET", "/", headers=headers)
    assert connection.getresponse().status == (403 if "Host" in headers else 200)


def test_another_room_of_the_same_name_keeps_its_own_corrections(viewer, tmp_path):
    for scene in (SCENE, walled(box("stool", 1, 1)), SCENE):
        viewer.corrections.add(scene, "the one", len(scene) - 1)
    report = larc.evaluate(tmp_path / "taught.rooms.jsonl", tmp_path / "taught.jsonl")
    assert (report.rows, len(read_lines(tmp_path / "taught.rooms.jsonl"))) == (3, 2)


def test_the_command_serves_on_loopback_until_it_is_stopped(room_file, tmp_path, refused):
    assert ".jsonl" in refused("view", room_file, "--teach", tmp_path / "rows.csv")
    assert ".html" in refused("ground", room_file, "the chair", "--html", room_file)
    command = [sys.executable, "-m", "larc", "view", room_file, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as process:
        try:
            url = process.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            assert b"couch" in urlopen(url).read()
        finally:
            process.send_signal(signal.SIGTERM)
