"""The LLM client against scripted replies on loopback; and, with LARC_TEST_HUB=1, against a real small model."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from rooms import write_lines

import larc
from larc.language import lexicon
from larc.language.rules import read_rules

KEY = "sk-not-a-real-key-0123456789"
PROGRAM = "relate(filter(scene(), picture), filter(scene(), couch), above)"
SENTENCE, REWORDED = "the picture above the couch", "a painting over the sofa"
ROWS = ["the chair near the table", "the lamp with the desk", "the couch behind the armchair", "the tv on the monitor"]
RIGHT = dict.fromkeys(["near", "Far", "beside"], "symmetric") | dict.fromkeys(["Above", "below", "on"], "Asymmetric")
LOOK_ALIKES = [["table", "Desks"], ["chair", "armchair", "unicorn"], ["tv", "monitor"], ["lamp", "couch"]]
DISTILLED = [
    json.dumps(RIGHT | {"with": "asymmetric", "behind": "asymmetric", "inside out": "symmetric"}),
    '[["near", "far"], ["far", "near"]]',
    json.dumps(LOOK_ALIKES),
    f"Here you are:\n```json\n{json.dumps({'groups': LOOK_ALIKES})}\n```",
    '{"hovering": "above and not on", "other": "near"}',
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
        (("filter(" * 40, "length"), "repeats itself"), ("filter(scene(), character)", "does not say 'character'"),
        ("I cannot.", "no program"), ("filter(scene(), __import__('os').system('true'))", "expected a concept"),
    ],
)  # fmt: skip
def test_a_fault_gets_a_retry_and_then_a_clear_error(server, fault, cause):
    llm = larc.LLM(timeout=0.2 if cause == "timed out" else 30, retries=1)
    server.steps = [fault, fault]
    with pytest.raises(larc.LarcError, match=cause) as raised:
        llm.parse(SENTENCE)
    assert KEY not in str(raised.value) + repr(llm)
    server.steps = [fault, PROGRAM]
    assert str(larc.LLM(timeout=0.3 if cause == "timed out" else 30).parse(SENTENCE)) == PROGRAM


def test_a_reasoning_models_draft_is_not_its_answer(server):
    server.steps = [f"Perhaps filter(scene(), couch)\n</think>\n{PROGRAM}"]
    assert str(larc.LLM().parse(SENTENCE)) == PROGRAM


def test_a_reply_with_no_content_fails_alone(server):
    server.steps = [(None, "length"), (None, "stop"), PROGRAM]
    first, second = larc.LLM(retries=1).parse_each([SENTENCE, REWORDED])
    assert (type(first), str(second)) == (larc.LarcError, PROGRAM)
    assert server.seen[1]["max_tokens"] > server.seen[0]["max_tokens"]


def test_options_that_a_server_objects_to_are_changed(server):
    objections = ["'max_tokens' is not supported. Use 'max_completion_tokens' instead.", "'temperature' must be 1"]
    server.steps = [*({"error": {"message": message}} for message in objections), PROGRAM, PROGRAM]
    assert list(map(str, larc.LLM(retries=0).parse_each([SENTENCE, REWORDED]))) == [PROGRAM] * 2
    assert server.seen[-1].keys() == {"model", "messages", "key", "max_completion_tokens"}


def test_openais_key_does_not_go_to_another_server(server, monkeypatch):
    monkeypatch.delenv("LARC_LLM_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.steps = [PROGRAM]
    larc.LLM().parse(SENTENCE)
    assert KEY not in server.seen[0]["key"]


def spelt_out(program):
    """`<chair>` is short for `filter(scene(), chair)`."""
    return program.replace("<", "filter(scene(), ").replace(">", ")")


@pytest.mark.parametrize(
    ("text", "program"),
    [
        ("the biggest garbage bin", "filter(<trash_can>, large)"),
        ("the cahir near teh window", "relate(<chair>, <window>, close)"),
        ("the chair hugging the desk", "relate(<chair>, <desk>, near)"),
        ("the desk with a lamp on it", "relate(<desk>, <lamp>, supporting)"),
        ("the chair that isn't red", "exclude(<chair>, filter(<chair>, red))"),
        ("the box within three feet of me", "distance(<box>, speaker(), under_0.91)"),
        ("put the mug on the table", "<mug>"),
        ("how many chairs are there", "count(<chair>)"),
    ],
)
def test_a_program_may_put_the_sentence_in_other_words(server, text, program):
    server.steps = [spelt_out(program)]
    assert str(larc.LLM(retries=0).parse(text)) == spelt_out(program)


@pytest.mark.parametrize(
    ("text", "program", "cause"),
    [
        ("the red chair", "filter(<program>, character)", "does not say 'program', 'character'"),
        ("the red chair", "filter(<chair>, not_red)", "does not say 'not'"),
        ("the red chair", "quantify(filter(<chair>, red), any)", "does not say 'any'"),
        ("the red chair", "relate(<chair>, <chair>, red)", "does not say 'red'"),
        ("the red chair", "<chair>", "leaves out 'red'"),
        ("the chair", "objects(7)", "does not say '7'"),
        ("the toilet paper", "<toilet>", "leaves out 'toilet paper'"),
        ("the chair that is not red", "filter(<chair>, red)", "leaves out 'not'"),
        ("the lamp above the desk", "relate(<lamp>, <desk>, below)", "does not say 'below'"),
        ("the lamp above the desk", "relate(<desk>, <lamp>, above)", "must have 'lamp'"),
        ("the lamp left of the desk", "relate(filter(<lamp>, left), <desk>, left)", "both a quality and a relation"),
        ("the red mug on the blue desk", "relate(filter(<mug>, blue), filter(<desk>, red), on)", "must have 'red'"),
        ("the lamp over 5 feet tall", "measure(<lamp>, height, over_5)", "does not say 'over 5.0'"),
        ("what colour is the chair", "<chair>", "is a question"),
    ],
)
def test_a_program_that_departs_from_the_sentence_is_refused(refused, server, cache_folder, text, program, cause):
    server.steps = [spelt_out(program)] * 3
    assert cause in refused("parse", text, "--parser", "llm")
    assert not list(cache_folder.rglob("*.txt"))


def test_a_bad_program_in_the_cache_does_not_come_back(server, cache_folder):
    server.steps = [PROGRAM, PROGRAM]
    larc.LLM().parse(SENTENCE)
    (kept,) = cache_folder.rglob("*.txt")
    kept.write_text("filter(filter(scene(), program), character)")
    assert str(larc.LLM().parse(SENTENCE)) == PROGRAM == kept.read_text()


def test_a_reply_with_no_end_fails_alone(server):
    server.steps = [("Let me see", "length"), 0.5, 0.5, PROGRAM]
    first, second = larc.LLM(timeout=0.4, retries=1).parse_each([SENTENCE, REWORDED])
    assert ("unfinished" in str(first), str(second)) == (True, PROGRAM)


@pytest.fixture
def distill(run, tmp_path):
    def distill(texts=ROWS):
        rows = write_lines(tmp_path / "rows.jsonl", [{"utterance": text} for text in texts])
        return run("rules", "distill", "--utterances", rows, "--out", tmp_path / "rules.toml", "--compose", "hovering")

    return distill


def test_distilling_keeps_its_work_and_writes_rules_that_train(distill, server, tmp_path, train):
    out = tmp_path / "rules.toml"
    server.steps = [*DISTILLED[:3], 401]
    code, _, err = distill()
    assert (code, out.exists()) == (2, False)
    assert "question 3/4: look-alikes" in err
    assert "key was refused" in err
    server.steps = DISTILLED[3:]
    assert distill()[0] == 0
    assert len(server.seen) == 6
    assert (
        "Within each group, list categories that have similar appearances" in server.seen[3]["messages"][-1]["content"]
    )

    rules, bundled = read_rules(out), read_rules()
    assert (rules.symmetric, rules.antonyms) == (bundled.symmetric, bundled.antonyms)
    assert rules.exclusive == [*bundled.exclusive, "with", "behind"]
    assert rules.noun_synonyms == [*bundled.noun_synonyms, ["armchair", "chair"], ["couch", "lamp"]]
    assert list(rules.definitions) == ["between", "hovering"]
    assert "# Taken on trust: look-alikes: 'couch', 'lamp'" in rules.text
    assert KEY not in rules.text
    assert larc.check_rules(out) == []
    assert train("distilled", rules=out, epochs=1) != train("usual", epochs=1)
    assert "already there" in distill()[2]


def test_a_poor_models_answers_do_not_become_rules(distill, server, tmp_path):
    server.steps = [
        json.dumps(dict.fromkeys([*RIGHT, "with", "behind"], "asymmetric")),
        '[["near", "above"], ["with", "beside"]]',
        *['[["chair", "lamp", "tv"]]'] * 2,
        '{"hovering": "below"}',
    ]
    code, _, err = distill()
    assert code == 0
    assert "Of 14 rules: 3 confirmed, 0 taken on trust, 6 left out as unchecked, 5 left out as wrong." in err
    rules = read_rules(tmp_path / "rules.toml")
    assert replace(rules, text="") == replace(read_rules(), text="")
    assert "# Left out as wrong: exclusive: 'near'" in rules.text


def test_distilling_asks_in_small_batches_and_goes_on_past_a_bad_reply(distill, server, tmp_path):
    nouns = sorted(lexicon.NOUNS)[:45]
    server.steps = [json.dumps(RIGHT), *["I cannot."] * 3, *["[]"] * 3, "{}"]
    code, _, err = distill([f"the {noun}" for noun in nouns])
    assert (code, server.steps) == (0, [])
    assert "5 of 6 questions got an answer" in err
    asked = [request["messages"][-1]["content"] for request in server.seen]
    assert [sum(f'"{noun}"' in question for noun in nouns) for question in asked[4:7]] == [15] * 3
    assert "# No answer: antonyms" in (tmp_path / "rules.toml").read_text()


def test_with_no_answer_no_rules_are_written(distill, server, tmp_path):
    both = json.dumps({"symmetric": list(RIGHT), "asymmetric": list(RIGHT)})
    everything = json.dumps([["chair", "table", "lamp", "desk", "couch", "armchair", "tv", "monitor"]])
    server.steps = [reply for reply in (both, '[["a", "b"]]', everything, '{"a": "b"}') for _ in range(3)]
    code, _, err = distill()
    assert (code, server.steps, (tmp_path / "rules.toml").exists()) == (2, [], False)
    assert "gave no rule at all" in err


def test_a_row_with_no_program_fails_alone(server, tmp_path, room_file):
    scene = larc.read_scene(room_file)
    target = larc.load().ground(scene, PROGRAM).best
    rows = [{"scan_id": scene.id, "utterance": text, "target_id": target} for text in (SENTENCE, REWORDED)]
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
            program = llm.parse("the red chair")
        finally:
            process.terminate()
    assert program == larc.parse("the red chair")
    assert llm.parse("the red chair") == program  # from the cache, as the server is gone
