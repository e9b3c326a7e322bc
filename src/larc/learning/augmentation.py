"""Other ways to say a sentence, and other ways in which a room might have been measured."""

from dataclasses import replace

import msgspec
import numpy as np

from larc.concepts.layout import Layout
from larc.concepts.object_points import ObjectPoints
from larc.concepts.vocabulary import Vocabulary
from larc.language.program.nodes import Noun, Program, Relate
from larc.learning.settings import Settings
from larc.networks.arrays import pick
from larc.scene.geometry import Array

_ROUGHEST = 0.4  # of a box's size
_OFFERED = 40  # objects, of which the most alike lends its look
_RESHAPED_SHARE, _RESHAPING = 0.3, 0.25
_OF_UNFAMILIAR = Settings(box_noise=0.04, color_noise=0.04, hidden_share=0.2, rough_share=0.15, bare_share=0.12)


def with_synonym(program: Program, vocabulary: Vocabulary, nouns_only: bool, random: np.random.Generator) -> Program:
    """The program with one of its words swapped for a synonym, if any has one."""

    def synonyms(step: Program) -> list[str]:
        if isinstance(step, Noun):
            taxonomy = vocabulary.taxonomy
            return [
                noun for noun in taxonomy.look_alikes.get(taxonomy.concept(step.concept), ()) if vocabulary.knows(noun)
            ]
        groups = vocabulary.rules.relation_synonyms if isinstance(step, Relate) and not nouns_only else []
        return [word for group in groups if step.concept in group for word in group if word != step.concept]

    swaps = [(step, words) for step in program.steps() if (words := synonyms(step))]
    if not swaps:
        return program
    chosen, words = swaps[random.integers(len(swaps))]
    word = words[random.integers(len(words))]

    def swap(step: Program) -> Program:
        return reworded(step.map_inputs(swap), word) if step == chosen else step.map_inputs(swap)

    return swap(program)


def reworded(step: Program, word: str) -> Program:
    """A noun or a relation, with another word in the place of its own."""
    if isinstance(step, Relate):
        return msgspec.structs.replace(step, predicate=step.predicate._replace(word=word, alternatives=()))
    return Noun(word)


def disturbed(layout: Layout, settings: Settings, random: np.random.Generator) -> Layout:
    rooms, slots = layout.present.shape

    def noise(scale: float, *shape: int) -> Array:
        return scale * random.standard_normal(shape or layout.size.shape, np.float32)

    def sometimes(share: float = settings.bare_share) -> Array:
        return random.random((rooms, 1)) < share

    box, tint = settings.box_noise, settings.color_noise
    stretch = np.exp(noise(box, rooms, 1, 1) * np.array([1, 1, 0.5], np.float32))
    color = (
        layout.color * np.exp(noise(3 * tint, rooms, 1, 1))
        + noise(tint / 2, rooms, 1, 3)
        + noise(tint, rooms, slots, 1)
    )
    # Users' detectors seldom box the walls, the floor and the ceiling.
    _, middle, longest = np.moveaxis(np.sort(layout.size, -1), -1, 0)
    is_shell = (longest > 2) & (middle > 1.4) & (layout.size.min(-1) < 0.45)
    hidden = (random.random((rooms, slots)) < 2 * settings.hidden_share * random.random((rooms, 1))) | (
        is_shell & sometimes()
    )
    present = layout.present & ~hidden
    # Some rooms are boxed as a poor detector would box them, and half of those keep their true centroids.
    rough = random.uniform(0, _ROUGHEST, (rooms, 1, 1)) * sometimes(settings.rough_share)[..., None]
    shift, growth = (rough * random.uniform(-1, 1, (2, *layout.size.shape))).astype(np.float32)
    shift *= layout.size
    lean = layout.lean + noise(box / 2) * layout.size - shift * sometimes(0.5)[..., None]
    return replace(
        layout,
        center=(layout.center + shift + noise(box / 2) * np.minimum(layout.size, 1)) * stretch,
        size=layout.size * (1 + growth) * stretch * np.exp(noise(box)),
        color=np.where(sometimes()[..., None], np.float32("nan"), color),
        lean=np.where(sometimes()[..., None], np.float32("nan"), lean),
        present=np.where(present.any(1, keepdims=True), present, layout.present),
        features=np.where(layout.features.size and sometimes()[..., None], np.float32("nan"), layout.features),
    )


def unfamiliar(layout: Layout, random: np.random.Generator) -> Layout:
    """Rooms that nobody has seen: some objects are reshaped, and some take the look of a like one from elsewhere."""
    shape, sizes = layout.present.shape, np.log(layout.size).reshape(-1, 3)
    traits = np.column_stack([sizes, 3 * layout.boxes.bottom.ravel()])
    offered = random.choice(np.flatnonzero(layout.present), (len(traits), _OFFERED))
    alike = pick(offered, np.abs(traits[offered] - traits[:, None]).sum(-1).argmin(1)[:, None]).reshape(shape)
    boldness = random.random((shape[0], 1))
    donors = np.where(random.random(shape) < boldness, alike, np.arange(len(traits)).reshape(shape))
    size, color, lean = (its.reshape(-1, 3)[donors] for its in (layout.size, layout.color, layout.lean))
    is_reshaped = (random.random(shape) < _RESHAPED_SHARE * boldness)[..., None]
    growth = np.exp(is_reshaped * _RESHAPING * random.standard_normal(size.shape, np.float32))
    center = layout.center.copy()
    center[..., 2] = layout.boxes.bottom + (size * growth)[..., 2] / 2
    changed = replace(layout, center=center, size=size * growth, color=color, lean=lean * growth)
    return disturbed(changed, _OF_UNFAMILIAR, random)


def disturbed_points(
    points: ObjectPoints | None, settings: Settings, random: np.random.Generator
) -> ObjectPoints | None:
    if points is None or random.random() < settings.bare_share:
        return None
    if not settings.point_noise:
        return points
    count = len(points.slots)
    mirrors = np.column_stack([random.choice([-1, 1], (count, 2)), np.ones(count)]) * random.lognormal(
        0, 0.06, (count, 3)
    )
    noise = settings.point_noise * random.standard_normal(points.xyz.shape, np.float32)
    return points._replace(xyz=points.xyz * mirrors[:, None].astype(np.float32) + noise)
