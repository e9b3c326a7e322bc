"""`--look`: pictures as evidence. The usual words' embeddings are bundled, so nothing here is downloaded."""

import json
import subprocess
import sys

import numpy as np
import pytest
from recording import BOXES, FRAMES, TRUE, write_flat
from scanning import RGB, write_ply

import larc
from larc.concepts.word_vectors import word_vectors
from larc.networks.hub import LOOK_MODEL
from larc.networks.pretrained import PretrainedEncoder
from larc.networks.siglip_text import SiglipText


def like(noun, quality=None):
    """An embedding that is about as near its words as a photo's is."""
    words = word_vectors(LOOK_MODEL)
    vector = words.of("noun", [noun])[0] - words.of("noun", ["wall", "chair", "box", "lamp"]).mean(0)
    if quality:
        vector += words.of("quality", [quality])[0] - words.of("quality", ["plain", "floral", "striped"]).mean(0)
    return vector


def write_room(path, embeddings, model=LOOK_MODEL, **fields):
    objects = [
        {"id": at, "center": [at, 0, 0.25], "size": [0.4, 0.3, 0.5], **fields}
        | ({} if vector is None else {"embedding": vector.tolist()})
        for at, vector in enumerate(embeddings)
    ]
    path.write_text(json.dumps({"embedding_model": str(model), "objects": objects}))
    return path


@pytest.fixture
def shown(monkeypatch):
    """The pictures that the model is shown."""
    images, photos = [], PretrainedEncoder.photos
    monkeypatch.setattr(PretrainedEncoder, "photos", lambda self, given: images.extend(given) or photos(self, given))
    return images


def test_pictures_name_objects_of_one_shape_and_only_when_asked(model, tmp_path):
    path = write_room(tmp_path / "room.json", [like("suitcase"), like("guitar"), like("trash can"), None])
    scene = larc.read_scene(path, look=True)
    for text, meant in (("the guitar", 1), ("the suitcase", 0)):
        answer = model.ground(scene, text)
        assert (answer.status, answer.ids) == ("found", [meant])
    assert model.ground(scene, "the piano").status == "not_found"
    reused = scene.updated(removed=[1]).updated([{"id": 1, "center": [1, 0, 0.25], "size": [0.4, 0.3, 0.5]}])
    assert [model.ground(reused, text).status for text in ("the guitar", "the suitcase")] == ["not_found", "found"]
    assert model.ground(larc.read_scene(path), "the guitar").status != "found"


def test_pictures_tell_a_quality_and_its_absence(model, tmp_path):
    embeddings = [like("pillow", "plain"), like("pillow", "striped"), like("pillow", "plain")]
    scene = larc.read_scene(write_room(tmp_path / "room.json", embeddings, label="cushion"), look=True)
    answer = model.ground(scene, "the striped cushion")
    assert (answer.status, answer.ids, answer.ignored) == ("found", [1], [])
    assert model.ground(scene, "the floral cushion").status == "not_found"


def test_pictures_tell_the_first_words_of_a_compound(model, tmp_path, monkeypatch):
    # The compound's own embedding is not bundled.
    monkeypatch.setattr("larc.concepts.word_vectors.encoded", lambda _, kind, words: [like("pillow")] * len(words))
    embeddings = [like("pillow", "plain"), like("pillow", "polka dot")]
    scene = larc.read_scene(write_room(tmp_path / "room.json", embeddings, label="cushion"), look=True)
    answer = model.ground(scene, "the polka dot cushion")
    assert (answer.status, answer.ids, answer.ignored) == ("found", [1], [])


def test_a_score_with_look_says_so(tmp_path):
    path = write_room(tmp_path / "room.json", [like("suitcase"), like("guitar"), like("trash can")])
    (rows := tmp_path / "rows.csv").write_text("scan_id,utterance,target_id\nroom,the guitar,1\nroom,the suitcase,0")
    report = larc.evaluate(path, rows, look=True)
    assert (report.accuracy, report.protocol["look"]) == (1, [f"{LOOK_MODEL}, on photos"])
    assert "look" not in larc.evaluate(path, rows).protocol


def test_a_label_has_the_last_word(model, tmp_path):
    scene = larc.read_scene(write_room(tmp_path / "room.json", [like("guitar")], label="suitcase"), look=True)
    assert [model.ground(scene, text).status for text in ("the guitar", "the suitcase")] == ["not_found", "found"]


def test_a_noun_that_was_never_learned_needs_look(model, tmp_path, pretrained):
    cube, other = word_vectors(str(pretrained / "joint")).of("noun", ["yes", "ukulele"])
    path = write_room(tmp_path / "room.json", [other - cube, cube - other], pretrained / "joint")
    program = "filter(scene(), yes)"  # the stand-in knows few words
    assert "--look" in model.ground(larc.read_scene(path), program).reason
    answer = model.ground(larc.read_scene(path, look=True), program)
    assert answer.ids == [1]


def test_each_object_is_cropped_once_for_many_questions(tmp_path, pretrained, shown):
    (boxes := tmp_path / "boxes.json").write_text(json.dumps(TRUE.to_dict()))
    folder = write_flat(tmp_path / "capture")
    first, second = (larc.read_scene(boxes, points=folder, look=pretrained / "joint") for _ in range(2))
    colors = np.array([box["color"] for box in BOXES])
    middles = [image.getpixel((image.width // 2, image.height // 2)) for image in shown]
    assert {np.abs(colors - middle).sum(1).argmin() for middle in middles} == {0, 1, 2}
    assert max(np.abs(colors - middle).sum(1).min() for middle in middles) < 30
    assert len(shown) <= 2 * len(BOXES)
    assert first.to_dict() == second.to_dict()


def test_detect_saves_embeddings_that_serve_without_the_frames(tmp_path, pretrained, run, shown):
    folder, out = write_flat(tmp_path / "capture"), tmp_path / "room.json"
    assert run("detect", folder, "--out", out, "--look", "--look-model", pretrained / "joint")[0] == 0
    seen = len(shown)
    saved, fresh = larc.read_scene(out, look=True), larc.read_scene(folder, look=pretrained / "joint")
    assert saved.embeddings.vectors.keys() == fresh.embeddings.vectors.keys()
    assert all(
        np.allclose(its, fresh.embeddings.vectors[at], atol=1e-3) for at, its in saved.embeddings.vectors.items()
    )
    assert len(shown) == seen
    assert larc.Scene.from_frames(FRAMES, look=pretrained / "joint").embeddings.source == "photos"


def test_a_coloured_scan_is_rendered(tmp_path, pretrained, refused, room_file):
    scan = write_ply(tmp_path / "scan.ply", **dict(zip(("red", "green", "blue"), RGB.T, strict=True)))
    scene = larc.read_scene(room_file, points=scan, look=pretrained / "joint")
    assert scene.embeddings.source == "renders"
    assert len(scene.embeddings.vectors) > 0.8 * len(scene)
    assert "needs colour" in refused("ground", room_file, "a", "--look", "--points", write_ply(tmp_path / "bare.ply"))
    assert "needs frames" in refused("ground", room_file, "the bed", "--look")


def test_embeddings_of_another_width_are_refused(tmp_path, refused):
    assert "have 3 numbers" in refused("ground", write_room(tmp_path / "a.json", [np.ones(3)]), "the bed", "--look")
    assert "finite" in refused("ground", write_room(tmp_path / "b.json", [np.zeros(3)]), "the bed")


def test_frames_need_no_torch(tmp_path):
    script = "import larc, sys; larc.load().ground(larc.read_scene(sys.argv[1]), 'the box'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, write_flat(tmp_path)], text=True).split()
    assert not {"torch", "transformers", "huggingface_hub"} & set(modules)


def test_the_quick_text_encoder_agrees_with_transformers(tmp_path, pretrained):
    import sentencepiece
    import torch
    import transformers

    options = {"vocab_size": 20, "pad_id": 3, "minloglevel": 2, "hard_vocab_limit": False}
    sentences = iter(["a red cube", "a blue ball"])
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=sentences, model_prefix=tmp_path / "tokenizer", **options
    )
    assert SiglipText.on_disk(str(pretrained / "joint")) is None
    (model := transformers.AutoModel.from_pretrained(pretrained / "joint")).save_pretrained(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "GemmaTokenizer"}')
    ids = [*sentencepiece.SentencePieceProcessor(str(tmp_path / "tokenizer.model")).encode("a red ball"), 2]
    with torch.no_grad():
        wanted = model.get_text_features(input_ids=torch.tensor([ids + [3] * (64 - len(ids))])).pooler_output
    assert np.allclose(SiglipText.on_disk(str(tmp_path)).texts(["A red ball"]), wanted, atol=1e-4)
