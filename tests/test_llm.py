"""The LLM client against scripted replies on loopback; and, with LARC_TEST_HUB=1, against a real small model."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import larc
from larc.language.rules import read_rules

KEY = "sk-not-a-real-key-0123456789"
PROGRAM = "relate(filter(scene(), picture), filter(scene(), couch), above)"
DISTILLED = [
    '[["table", "Desks", "couch"], ["chair", "unicorn"]]',
    'Here you are:\n```json\n{"groups": [["table", "desk", "chair"]]}\n```',
    '{"near": "symmetric", "Above": "Asymmetric", "inside out": "symmetric"}',
    '[["near", "far"], ["far", "near"]]',
    '{"between": "left(A) and right(B)", "hovering": "above and not on", "other": "near"}',
]


class Script(BaseHTTPRequestHandler):
    """Each step is a reply, an HTTP status, an objection, a pause, a (reply, finish reason), or a raw body."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(body | {"key": self.headers["Authorization"]})
        step, status = self.server.steps.pop(0), 200
        if isinstance(step, float):
            return time.sleep(step)
        if isinstance(step, dict):
            status, step = 400, json.dumps(step).encode()
        if isinstance(step, int):
            status, step = step, json.dumps({"error": {"message": f"no: {self.headers['Authorization']}"}}).encode()
        if not isinstance(step, bytes):
            text, reason = step if isinstance(step, tuple) else (step, "stop")
            step = json.dumps({"choices": [{"message": {"content": text}, "finish_reason": reason}]}).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(step),
            "Retry-After-Ms": 1,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(step)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Script) as server:
        server.steps, server.seen = [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("LARC_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("LARC_LLM_MODEL", "scripted")
        monkeypatch.setenv("LARC_LLM_KEY", KEY)
        yield server
        server.shutdown()


def test_it_is_off_unless_asked_for(run, server, room_file):
    assert run("ground", room_file, "the couch")[0] == run("parse", "the couch")[0] == 0
    assert server.seen == []


def test_a_parse_is_validated_and_cached(run, server, room_file, cache_folder):
    server.steps = [f"Sure!\n```python\n{PROGRAM}\n```"]
    for _ in range(2):
        code, out, _ = run("ground", room_file, "that artwork over the sofa", "--parser", "llm", "--json")
        assert (code, json.loads(out)["program"]) == (0, PROGRAM)
    assert [request["key"] for request in server.seen] == [f"Bearer {KEY}"]
    assert not any(KEY in file.read_text() for file in cache_folder.rglob("*.txt"))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (429, "rate limit"), (500, "HTTP 500"), (0.4, "timed out"), ((PROGRAM, "length"), "cut off"),
        (b"<html>", "malformed"), (b'{"choices": []}', "malformed"), ((None, "stop"), "malformed"),
        ("I cannot.", "no program"), ("filter(scene(), __import__('os').system('true'))", "expected a concept"),
    ],
)  # fmt: skip
def test_a_fault_gets_a_retry_and_then_a_clear_error(server, fault, cause):
    llm = larc.LLM(timeout=0.2 if cause == "timed out" else 30, retries=1)
    server.steps = [fault, fault]
    with pytest.raises(larc.LarcError, match=cause) as raised:
        llm.parse("a sentence")
    assert KEY not in str(raised.value) + repr(llm)
    server.steps = [fault, PROGRAM]
    assert str(larc.LLM(timeout=0.3 if cause == "timed out" else 30).parse("a sentence")) == PROGRAM


def test_a_reasoning_models_draft_is_not_its_answer(server):
    server.steps = [f"Perhaps filter(scene(), couch)\n</think>\n{PROGRAM}"]
    assert str(larc.LLM().parse("a sentence")) == PROGRAM


def test_a_reply_with_no_content_fails_alone(server):
    server.steps = [(None, "length"), (None, "stop"), PROGRAM]
    first, second = larc.LLM(retries=1).parse_each(["one", "another"])
    assert (type(first), str(second)) == (larc.LarcError, PROGRAM)
    assert server.seen[1]["max_tokens"] > server.seen[0]["max_tokens"]


def test_options_that_a_server_objects_to_are_changed(server):
    objections = ["'max_tokens' is not supported. Use 'max_completion_tokens' instead.", "'temperature' must be 1"]
    server.steps = [*({"error": {"message": message}} for message in objections), PROGRAM, PROGRAM]
    assert list(map(str, larc.LLM(retries=0).parse_each(["one", "another"]))) == [PROGRAM] * 2
    assert server.seen[-1].keys() == {"model", "messages", "key", "max_completion_tokens"}


def test_openais_key_does_not_go_to_another_server(server, monkeypatch):
    monkeypatch.delenv("LARC_LLM_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.steps = [PROGRAM]
    larc.LLM().parse("a sentence")
    assert KEY not in server.seen[0]["key"]


def test_distilling_keeps_its_work_and_writes_rules_that_train(run, refused, server, data_set, tmp_path, train):
    out = tmp_path / "rules.toml"
    command = ("rules", "distill", "--utterances", data_set / "utterances.jsonl", "--out", out, "--compose", "hovering")
    server.steps = [*DISTILLED[:2], 401]
    assert "key was refused" in refused(*command)
    assert not out.exists()
    server.steps = DISTILLED[2:]
    assert run(*command)[0] == 0
    assert len(server.seen) == 6
    assert (
        "Within each group, list categories that have similar appearances" in server.seen[1]["messages"][-1]["content"]
    )

    rules = read_rules(out)
    assert (rules.symmetric, rules.exclusive, rules.antonyms) == (["near"], ["above"], [("far", "near")])
    assert (rules.noun_synonyms, list(rules.definitions)) == ([["table", "desk"]], ["between", "hovering"])
    assert KEY not in rules.text
    assert train("distilled", rules=out, epochs=1) != train("usual", epochs=1)
    assert "already there" in refused(*command)


def test_a_row_with_no_program_fails_alone(server, tmp_path, room_file):
    scene = larc.read_scene(room_file)
    target = larc.load().ground(scene, PROGRAM).best
    rows = [{"scan_id": scene.id, "utterance": text, "target_id": target} for text in ("one", "another")]
    (tmp_path / "rows.json").write_text(json.dumps(rows))
    server.steps = ["no", PROGRAM]
    report = larc.evaluate(room_file, tmp_path / "rows.json", labels="given", parser=larc.LLM(retries=0))
    assert (report.accuracy, report.unparsed, report.protocol["parser"]) == (0.5, 1, "scripted")


@pytest.mark.skipif(not os.environ.get("LARC_TEST_HUB"), reason="LARC_TEST_HUB is not set")
def test_a_real_server(tmp_path, data_set):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command) as process:
        try:
            for _ in range(120):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            llm = larc.LLM(f"http://127.0.0.1:{port}/v1", "HuggingFaceTB/SmolLM2-135M-Instruct", timeout=300)
            program = llm.parse("pick the book that is on the table")
        finally:
            process.terminate()
    assert program.head.concept == "book"
    assert llm.parse("pick the book that is on the table") == program  # from the cache, as the server is gone
