"""`larc serve` and `larc mcp`, through their clients."""

import asyncio
import http.client
import inspect
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2 as httpx
import numpy as np
import pytest

import larc
from larc.scene.cloud import Cloud
from larc.service import openapi
from larc.service.http import create_app
from larc.service.messages import Query, Update
from larc.service.server import Server
from larc.service.service import Limits, Service

EXAMPLES = Path(__file__).parents[1] / "examples"
TABLE = {"id": "t", "label": "table", "center": [2, 1, 0.45], "size": [1.2, 0.8, 0.9]}
MUG = {"id": 1, "label": "mug", "center": [2, 1, 0.95], "size": [0.1, 0.1, 0.1], "owner": "Tom"}
FLAT = {"objects": [TABLE, MUG, MUG | {"id": 2, "center": [6, 4, 0.05], "owner": "Ann"}]}
SWAP = {"objects": [{"id": 1, "center": [6, 4, 0.05]}, {"id": 2, "center": [2, 1, 0.95]}]}


@contextmanager
def serving(app):
    server = Server(app)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with httpx.Client(base_url=server.url, trust_env=False) as client:
            yield client
    finally:
        server.stop()
        thread.join()


@pytest.fixture(scope="module")
def shared_client(model):
    with serving(create_app(Service(model, limits=Limits(scenes=3, conversations=2, body_bytes=100_000)))) as client:
        yield client


@pytest.fixture
def client(shared_client):
    for scene in shared_client.get("/scenes").json()["scenes"]:
        shared_client.delete(f"/scenes/{scene['id']}")
    shared_client.put("/scenes/flat", json=FLAT).raise_for_status()
    return shared_client


def ground(client, text, **options):
    return client.post("/scenes/flat/ground", json={"text": text, **options}).raise_for_status().json()


def test_a_scene_is_put_changed_asked_about_and_deleted(client, model):
    direct = model.ground(larc.Scene.from_dict(FLAT), "the mug to my left", viewer=(4, 0), heading=(0, 1))
    assert ground(client, "the mug to my left", viewer=[4, 0], heading=[0, 1]) == direct.to_dict()
    [before] = client.get("/scenes").json()["scenes"]
    after = client.patch("/scenes/flat", json=SWAP).json()
    assert after == before | {"version": before["version"] + 1}
    assert ground(client, "the mug on the table")["ids"] == [2]
    client.patch("/scenes/flat", json={"removed": ["t", 1, 2]})
    assert ground(client, "the mug")["status"] == "not_found"
    assert client.put("/scenes/copy", json=client.get("/scenes/flat").json()).json()["objects"] == 0
    assert client.delete("/scenes/flat").status_code == 200
    assert client.get("/scenes/flat").status_code == 404


def test_conversations_follow_ids_and_the_longest_silent_is_forgotten(client):
    for name in ("a", "b", "c"):
        assert ground(client, "the mug on the table", conversation=name)["ids"] == [1]
    client.patch("/scenes/flat", json=SWAP)
    assert [ground(client, "pick it up", conversation=name)["ids"] for name in "cba"] == [[1], [1], []]
    unnamed = [{name: value for name, value in item.items() if name != "id"} for item in FLAT["objects"]]
    client.put("/scenes/flat", json={"objects": unnamed})
    assert ground(client, "pick it up", conversation="b")["status"] == "not_found"


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("POST", "/scenes/loft/ground", {"text": "a mug"}, 404, "no scene 'loft'; the service has 'flat'"),
        ("POST", "/scenes/flat/ground", {"text": "a mug", "veiwer": [0, 0]}, 422, "veiwer"),
        ("POST", "/scenes/flat/ground", {"text": "a mug", "heading": [0, 1]}, 422, "needs the viewer's position"),
        ("POST", "/scenes/flat/ground", b"{", 400, "not valid JSON"),
        ("POST", "/scenes/flat/ground", b'{"text": "\xff"}', 400, "not valid JSON"),
        ("PUT", "/scenes/flat", b'{"objects": ' + b"[" * 50_000, 400, "not valid JSON"),
        ("PUT", "/scenes/flat", b" " * 100_001, 413, "100,000 bytes"),
        ("PUT", "/scenes/flat", [b" " * 60_000] * 2, 413, "100,000 bytes"),
        ("PUT", "/scenes/flat", str(EXAMPLES / "room.json"), 422, "Expected `object`"),
        ("PATCH", "/scenes/flat", {"objects": [{"id": 1, "label": "cup"}, {"id": 5}]}, 422, r"objects\[1\]"),
        ("PATCH", "/scenes/flat", {"objects": [{"id": 1, "note": "n" * 10_000}]}, 422, "10,000 bytes"),
        ("PUT", "/scenes/flat", FLAT | {"units": 0}, 422, "units cannot be 0"),
        ("GET", "/scenes/flat?after=soon", None, 422, "after"),
        ("GET", "/elsewhere", None, 404, "see /docs"),
        ("POST", "/scenes", None, 405, "no POST /scenes"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_error_is_json_with_its_cause_and_changes_nothing(client, method, path, body, status, cause):
    before = client.get("/scenes/flat").json()
    content = (
        {"content": iter(body)} if isinstance(body, list) else {"content" if type(body) is bytes else "json": body}
    )
    reply = client.request(method, path, **content)
    assert reply.status_code == status
    assert re.search(cause, reply.json()["error"])
    assert client.get("/scenes/flat").json() == before


def test_a_wrong_method_is_told_the_right_ones(client):
    assert client.post("/scenes/flat").headers["Allow"] == "DELETE, GET, PATCH, PUT"


def test_scenes_past_the_limit_are_refused(client):
    assert [client.put(f"/scenes/{name}", json=FLAT).status_code for name in "abca"] == [200, 200, 409, 200]


def test_other_origins_and_hosts_are_refused(client):
    for headers in ({"Origin": "http://example.test"}, {"Origin": "null"}, {"Host": "example.test"}):
        assert client.delete("/scenes/flat", headers=headers).status_code == 403
    assert client.get("/scenes/flat", headers={"Host": "localhost:80", "Origin": "http://localhost:80"}).is_success


def test_another_address_needs_a_token_which_guards_added_routes_too(model, refused):
    assert "needs a token" in refused("serve", "--host", "0.0.0.0")
    app = create_app(Service(model), token="sesame")
    app.get("/added")(lambda: "here")
    with serving(app) as client:
        for path in ("/scenes", "/added"):
            assert client.get(path).status_code == 401
            assert client.get(path, headers={"Authorization": "Bearer sesam"}).status_code == 401
            assert client.get(path, headers={"Authorization": "Bearer sesame"}).status_code == 200


def test_a_caller_can_wait_for_a_change(client):
    version = client.get("/scenes/flat").json()["version"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.get, f"/scenes/flat?after={version}")
        with pytest.raises(TimeoutError):
            waiting.result(0.1)
        client.patch("/scenes/flat", json={"objects": None, "removed": [2]})
        assert len(waiting.result(5).json()["objects"]) == 2
    assert client.get(f"/scenes/flat?after={version}").json()["version"] > version


def test_a_stop_ends_a_wait_with_the_scene(model):
    service = Service(model)
    version = service.put("flat", FLAT).version
    with ThreadPoolExecutor() as pool, httpx.Client(trust_env=False) as other:
        with serving(create_app(service)) as client:
            client.get("/scenes")
            waiting = pool.submit(other.get, client.base_url.join(f"/scenes/flat?after={version}"))
            with pytest.raises(TimeoutError):
                waiting.result(0.3)
        assert waiting.result(5).json()["version"] == version


def test_a_client_that_sends_far_too_much_is_still_told_why(client):
    with closing(http.client.HTTPConnection(client.base_url.host, client.base_url.port)) as connection:
        connection.request("PUT", "/scenes/flat", b" " * 20_000_000, {"Connection": "close"})
        assert b"over the limit" in connection.getresponse().read()


def test_the_openapi_page_needs_no_network_and_is_complete(client, model):
    page = client.get("/docs").text
    assert "://" not in page
    assert all(client.get(path).is_success for path in re.findall(r'(?:src|href)="(.*?)"', page))
    document = client.get("/openapi.json")
    assert set(re.findall(r'#/components/schemas/([^"]+)', document.text)) <= set(
        document.json()["components"]["schemas"]
    )
    assert set(openapi.Answer.__annotations__) == set(ground(client, "the mug"))
    assert set(inspect.signature(model.ground).parameters) - {"scene"} <= set(Query.__struct_fields__)


def test_no_reader_sees_half_an_update(model):
    service = Service(model)
    service.put("flat", FLAT)
    swaps = [Update(SWAP["objects"]), Update(FLAT["objects"])] * 20

    def ask(_):
        return service.ground("flat", Query("all the mugs on the table", conversation="shared"))[0].ids

    with ThreadPoolExecutor(4) as pool:
        jobs = [(pool.submit(service.update, "flat", swap), pool.submit(ask, swap)) for swap in swaps]
    assert all(changed.result() and asked.result() in ([1], [2]) for changed, asked in jobs)


def test_the_store_gives_scenes_back_exactly_and_serves_one_service(model, tmp_path):
    regions = [{"name": "kitchen", "polygon": [[0, 0], [4, 0], [4, 3]]}]
    boxes = larc.Scene.from_dict(FLAT | {"regions": regions, "up": [0, 0.1, 1], "units": 0.9, "handedness": "left"})
    cloud = Cloud(np.arange(12, dtype=np.float32).reshape(4, 3), np.ones((4, 3), np.uint8))
    with closing(Service(model, tmp_path)) as service:
        service.put("flat", boxes)
        service.put("seen", {"embedding_model": "none", "objects": [TABLE, MUG | {"embedding": [0, 2]}]})
        service.update("seen", Update([{"id": 1, "label": "cup"}]))
        service.put("scan", larc.Scene("scan", boxes.objects, points=cloud))
        service.update("flat", Update([{"id": 1, "name": "Jo"}, TABLE | {"id": "u"}], ["t"]))
        last = service.update("flat", Update([{"id": 1, "label": None}, TABLE]))
    with closing(Service(model, tmp_path)) as service:
        assert service.get("flat").scene == last.scene
        assert service.get("seen").scene.to_dict()["objects"][1]["embedding"] == [0, 1]
        assert service.get("flat").version > last.version
        assert service.get("scan").scene.points.xyz.tolist() == cloud.xyz.tolist()
        with pytest.raises(larc.LarcError, match="another service is using it"):
            Service(model, tmp_path)


def test_acknowledged_changes_survive_a_kill(model, tmp_path, room_file):
    command = [sys.executable, "-m", "larc", "serve", room_file, "--port", "0", "--store", tmp_path / "store"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with httpx.Client(base_url=process.stdout.readline().strip(), trust_env=False, timeout=30) as client:
                client.put("/scenes/flat", json=FLAT).raise_for_status()
                client.delete(f"/scenes/{larc.read_scene(room_file).id}").raise_for_status()
                client.patch("/scenes/flat", json=SWAP).raise_for_status()
        finally:
            process.kill()
    with closing(Service(model, tmp_path / "store")) as service:
        assert [its.id for its in service.scenes()] == ["flat"]
        assert service.ground("flat", Query("the mug on the table"))[0].ids == [2]


def test_the_robot_loop_runs(capsys):
    runpy.run_path(str(EXAMPLES / "05_a_robot_loop.py"))
    assert re.findall(r"-> (\w+ \[.*?\])", capsys.readouterr().out) == [
        "found ['17']",
        "found ['17']",
        "not_found []",
        "not_found []",
    ]


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
def test_the_javascript_client_runs(client):
    command = ["node", EXAMPLES / "06_a_client.mjs", str(client.base_url)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert re.fullmatch(r"ambiguous: The (red|white) one.*, or the (red|white) one.*\?", lines[0])
    assert lines[1:] == ["found: m2 at 5,1,0.85", "found: m2 at 2.3,1,0.95", "mugs on the table: 2"]


def test_mcp_tools_over_stdio():
    mcp = pytest.importorskip("mcp")
    crowd = [MUG | {"id": index, "center": [index, 0, 0.05]} for index in range(300)]

    async def session():
        command = mcp.StdioServerParameters(command=sys.executable, args=["-m", "larc", "mcp"], env=dict(os.environ))
        async with mcp.Client(command) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                [content] = result.content
                assert len(content.text) < 1_500
                return content.text if result.is_error else json.loads(content.text)

            assert "call load_scene first" in await call("find", text="the mug")
            assert (await call("load_scene", scene="flat", **FLAT))["labels"] == {"mug": 2, "table": 1}
            asked = await call("find", text="pick up the mug", conversation="tom")
            assert (asked["status"], len(asked["contenders"]), asked["question"][-1]) == ("ambiguous", 2, "?")
            assert (await call("find", text="the one on the table", conversation="tom"))["ids"] == [1]
            await call("update_scene", **SWAP)
            assert (await call("find", text=(await call("describe", object_id=2))["text"]))["ids"] == [2]
            assert (await call("ask", text="is there a piano?"))["value"] is False
            assert (await call("ask", text="how many mugs are there?"))["value"] == 2
            await call("load_scene", scene="crowd", objects=crowd)
            assert (await call("find", text="all the mugs", scene="crowd"))["ids"][-1] == "... and 270 more"
            assert (await call("find", text="the mug", scene="crowd"))["more_contenders"] > 0
            assert [its["id"] for its in (await call("list_scenes"))["scenes"]] == ["flat", "crowd"]

    asyncio.run(session())
