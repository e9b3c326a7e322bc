"""Find the object that an English sentence means in a 3D room."""

from __future__ import annotations

from typing import TYPE_CHECKING

from larc.lazy import lazy_names

if TYPE_CHECKING:
    from larc import joint as joint
    from larc import toolkit as toolkit
    from larc.answers.answer import Answer as Answer
    from larc.constructors import Scene as Scene
    from larc.errors import LarcError as LarcError
    from larc.errors import ResearchOnlyWarning as ResearchOnlyWarning
    from larc.evaluation.accuracy import Report as Report
    from larc.evaluation.accuracy import evaluate as evaluate
    from larc.evaluation.predictions import predict as predict
    from larc.formats.box_files import read_scenes as read_scenes
    from larc.formats.photos.reader import read_photo as read_photo
    from larc.formats.readers import read_scene as read_scene
    from larc.language.english.utterance import parse as parse
    from larc.language.llm import LLM as LLM
    from larc.language.program.nodes import Program as Program
    from larc.learning.detection.training import train_detector as train_detector
    from larc.learning.distillation import distill_rules as distill_rules
    from larc.learning.rule_checks import check_rules as check_rules
    from larc.learning.training import train as train
    from larc.model import Model as Model
    from larc.paper.reproduction import reproduce as reproduce
    from larc.points.detector import load_detector as load_detector
    from larc.storage import load as load
    from larc.synthetic.rooms import generate_room as generate_room
    from larc.synthetic.sentences import generate_sentences as generate_sentences

_HOMES = {
    "Answer": "answers.answer",
    "LLM": "language.llm",
    "check_rules": "learning.rule_checks",
    "distill_rules": "learning.distillation",
    "joint": "joint",
    "reproduce": "paper.reproduction",
    "LarcError": "errors",
    "ResearchOnlyWarning": "errors",
    "Model": "model",
    "Program": "language.program.nodes",
    "Report": "evaluation.accuracy",
    "Scene": "constructors",
    "load_detector": "points.detector",
    "train_detector": "learning.detection.training",
    "evaluate": "evaluation.accuracy",
    "generate_room": "synthetic.rooms",
    "generate_sentences": "synthetic.sentences",
    "load": "storage",
    "parse": "language.english.utterance",
    "predict": "evaluation.predictions",
    "read_photo": "formats.photos.reader",
    "read_scene": "formats.readers",
    "read_scenes": "formats.box_files",
    "toolkit": "toolkit",
    "train": "learning.training",
}
__all__ = list(_HOMES)
__getattr__ = lazy_names(globals(), _HOMES)
