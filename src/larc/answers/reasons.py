"""Why nothing was found, or nothing for sure, in words."""

from larc.answers.results import Results
from larc.language.program import conditions, nodes
from larc.language.taxonomy import ANY_OBJECT
from larc.language.words import singular
from larc.truth.degrees import ACCEPTED, FALSE

_RELATION_PHRASES = {"left": "left of", "right": "right of", "front": "in front of", "ahead": "ahead of"}
_RELATION_PHRASES |= {"closest": "closest to", "farthest": "farthest from", "far": "far from"}
_ENDS = {"left": "on", "right": "on", "top": "at", "bottom": "at", "front": "at", "back": "at", "end": "at"}
_ENDS |= {"middle": "in", "corner": "in"}
_POWERS = {"area": "m²", "volume": "m³"}
NEEDS_LABELS = "this model has seen only generated shapes, so it cannot tell what a box is without a label"


def reason(results: Results, root: int, unmet: list[int]) -> str:
    """What is missing or false, and the nearest miss."""
    steps, best = results.plan.steps, results.best[root]
    if isinstance(steps[root].program, conditions.Both):
        root = min(steps[root].inputs, key=lambda side: results.truth[side].max())
        best = results.best[root]
    head = results.plan.spine(root)[-1]
    item = results.labels.room.scene.objects[results.labels.room.scene.position(results.ids(root)[best])]
    miss = f"; the nearest miss is the {item.label or 'object'} with id {item.id}"
    clauses = [number for number in unmet if number != head]
    if results.truth[head].max() < ACCEPTED and (head in unmet or not clauses):
        return _lacking(results, head) + miss * bool(results.truth[head][best] > 0 and item.label)
    if not clauses:  # the clauses are true only of things that go by other names
        clauses = [number for number, _ in results.checks(root) if number != head]
    for number in clauses:
        for source in steps[number].inputs[1:]:
            if results.truth[anchor := results.plan.spine(source)[-1]].max() < FALSE:
                return _lacking(results, anchor)
    step = steps[clauses[0]].program
    if isinstance(step, conditions.Quantified):
        return f"fewer than {step.count} fit"
    regions = results.facts.regions
    if isinstance(step, conditions.InRegion) and regions.listed and not regions.called(step.name):
        return f"the scene has no {step.name}"
    # A clause that is true of some other candidate fails only together with the rest.
    fails_alone = (results.own[clauses[0]].truth * results.truth[head]).max() < FALSE
    others = [number for number, _ in results.checks(root) if number != head] if not fails_alone else clauses[:1]
    return _none_is(_noun(steps[head].program), [steps[number].program for number in reversed(others)]) + miss


def doubt(results: Results, root: int) -> str | None:
    """Why an answer is ambiguous, if it is that the model cannot name a box which may be meant."""
    naming = results.facts.naming
    if results.constants.trusts_shapes:
        return None
    for number in results.places_in_trace(root):
        step, unlabelled = results.plan.steps[number], results.truth[number][naming.has_no_label]
        is_in_doubt = ((unlabelled >= FALSE) & (unlabelled < ACCEPTED)).any()
        if step.kind == "noun" and is_in_doubt and naming.doubts_shapes(step.program.concept):
            return NEEDS_LABELS
    return None


def _none_is(noun: str, clauses: list[nodes.Program]) -> str:
    """ "No bed has a lamp"; and "every bed has pillows", for a lone clause that is itself a denial."""
    said = [_with_verb(_said(clause)) for clause in clauses]
    if len(said) == 1 and said[0].startswith(("is not ", "does not have ")):
        return f"every {singular(noun)} {said[0].replace('is not ', 'is ', 1).replace('does not have ', 'has ', 1)}"
    if all(its.startswith("is ") for its in said):
        said[1:] = [its.removeprefix("is ") for its in said[1:]]
    return f"no {singular(noun)} {' and '.join(said)}"


def _with_verb(said: str) -> str:
    for opening, verb in (("with ", "has "), ("not with ", "does not have ")):
        if said.startswith(opening):
            return verb + said.removeprefix(opening)
    return f"is {said}"


def _lacking(results: Results, number: int) -> str:
    program = results.plan.steps[number].program
    if isinstance(program, conditions.Objects):
        return "the object that was spoken of is not in the scene"
    if isinstance(program, conditions.Region):
        return f"the scene has no {program.name}"
    if results.labels.room.scene.photo:
        return f"the photo has no {_noun(program)} among its boxes"
    nouns = [step.name for step in program.steps() if isinstance(step, nodes.Noun)]
    if results.labels.names or results.labels.room.scene.looks or any(map(results.plan.vocabulary.knows, nouns)):
        return f"the room has no {_noun(program)}"
    advice = "; with frames or a coloured scan, --look knows any word"
    return f"the model has not learned the word {_noun(program)!r}, and no object has a label{advice}"


def _noun(program: nodes.Program) -> str:
    head = program.head
    if isinstance(head, nodes.Either):
        return " or ".join(dict.fromkeys(map(_noun, head.inputs)))
    return head.concept or ANY_OBJECT


def _thing(program: nodes.Program) -> str:
    """An anchor, with what sets it apart."""
    match program:
        case conditions.Speaker() | conditions.Addressee():
            return f"the {program.op}"
        case nodes.Filter():
            return _thing(program.source).replace("the ", f"the {program.concept} ", 1)
        case conditions.Named():
            return f"{_noun(program)} {program.name}"
        case conditions.Quantified() | nodes.SeenFrom():
            return _thing(program.source)
        case nodes.Clause():
            return f"{_thing(program.source)} {_said(program)}"
    return f"the {_noun(program)}"


def _said(step: nodes.Program) -> str:
    """A clause, as it would follow "is"."""
    match step:
        case nodes.Relate(predicate=said):
            anchors = dict.fromkeys(map(_thing, filter(None, (step.anchor, step.second_anchor))))
            relation = said._replace(word=_RELATION_PHRASES.get(said.word, said.word), owner="", count=0, bound="")
            things = " and ".join(anchors)
            if counted := " ".join(filter(None, (said.bound, str(said.count or "")))):
                things = f"{counted} {things.removeprefix('the ')}"
            return f"{relation} {things}"
        case nodes.Filter(predicate=said) if said.word in _ENDS:
            return str(said._replace(word=f"{'from' if said.rank > 1 else _ENDS[said.word]} the {said.word}", owner=""))
        case conditions.Compared(predicate=said):
            word = f"the {said.word} as" if said.word.startswith("same ") else f"{said.word} than"
            return f"{said._replace(word=word)} {_thing(step.anchor)}"
        case conditions.ByRegion(predicate=said):
            return f"{said._replace(word=_RELATION_PHRASES.get(said.word, said.word))} the {step.name}"
        case conditions.Distance():
            return f"{_amount(step.amount, 'm')} from {_thing(step.anchor)}"
        case conditions.Measure():
            return f"{_amount(step.amount, _POWERS.get(step.dimension, 'm'))} in {step.dimension}"
        case conditions.Level():
            level = {-1: "the top level", 0: "the middle level"}.get(step.level, f"level {abs(step.level)}")
            return f"on {level}{' from the top' * (step.level < -1)} of {_thing(step.anchor)}"
        case conditions.Tagged():
            wording = {
                "in_region": "in the {}",
                "named": "called {}",
                "owned_by": "owned by {}",
                "used_to": "used to {}",
            }
            return "not " * step.negated + wording[step.op].format(step.name)
        case nodes.Exclude():
            return f"other than {_thing(step.other)}"
    return step.concept


def _amount(amount: conditions.Amount, unit: str) -> str:
    upper = f" and {amount.upper:.3g}" * (amount.comparison == "between")
    return f"{amount.comparison} {amount.value:.3g}{upper} {unit}"
