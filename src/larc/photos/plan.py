"""The steps of a program about a photo. Every word's meaning is given, so truth alone chooses."""

from larc.concepts.scores import ConceptScores
from larc.errors import LarcError
from larc.execution.batch import Kind, Step
from larc.execution.frames import Perspective, Viewpoint
from larc.execution.operators import probabilistic
from larc.execution.plan import Plan
from larc.language.names import quality_name, relation_name
from larc.language.program.conditions import Addressee, Speaker
from larc.language.program.nodes import Filter, Program, Relate, SeenFrom

_OPERATORS = probabilistic.OPERATORS._replace(by_kind={**probabilistic.OPERATORS.by_kind, "noun": probabilistic.scene})
# Relations that come to another in the plane
_SAME_AS = {"wearing": "with", "wears": "with", "carrying": "supporting", "carries": "supporting", "riding": "on"}
_SAME_AS |= {"rides": "on", "middle": "in", "foot": "at", "bottom": "at"}
_SIDES = ("left", "right")


class PhotoPlan(Plan):
    def __init__(self, scores: ConceptScores, viewpoint: Viewpoint) -> None:
        if viewpoint != Viewpoint():
            raise LarcError("a photo is seen from its camera, so it takes no frame, convention, position or heading")
        super().__init__(scores)
        self.operators = _OPERATORS

    def _step(self, room: int, program: Program) -> Step:
        if not isinstance(program, Filter | Relate):
            return super()._step(room, program)
        inputs, said = tuple(self.add(room, source) for source in program.inputs), program.predicate
        has_two_anchors = isinstance(program, Relate) and program.second_anchor is not None
        name = quality_name(said.word) if isinstance(program, Filter) else relation_name(said.phrase)
        if isinstance(program, Relate):
            name = {"middle": "between"}.get(name, name) if has_two_anchors else _SAME_AS.get(name, name)
        # The picture's left is the speaker's. A thing's own left, or the listener's, rests on which way they face.
        is_turned = said.owner in ("own", "your") or isinstance(program.view, SeenFrom)
        is_turned |= isinstance(program, Relate) and isinstance(program.anchor, Addressee)
        is_of_speaker = isinstance(program, Relate) and isinstance(program.anchor, Speaker)
        kind: Kind = "skip" if (is_turned if name in _SIDES else is_of_speaker) else "given"
        seen = Perspective(name, "viewer" if name in _SIDES else None)
        return Step(room, program, inputs, kind, said, seen, has_two_anchors=has_two_anchors)
