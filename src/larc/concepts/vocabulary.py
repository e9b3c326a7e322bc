"""The concepts that a model has learned, and which of them a word calls on."""

from functools import lru_cache

import numpy as np

from larc.concepts.config import ModelConfig
from larc.language import lexicon
from larc.language.formulas import Formula, expand
from larc.language.names import quality_name, relation_name, ternary_name
from larc.language.rules import Rules
from larc.language.taxonomy import ANY_OBJECT, Taxonomy
from larc.language.words import RelationWords
from larc.scene.geometry import Array


class Vocabulary:
    """The classes are the nouns, then a spare one that no noun names, then the taught nouns."""

    def __init__(self, config: ModelConfig, rules: Rules) -> None:
        concepts, self._narrower_share = config.concepts, config.constants.narrower_share
        self.concepts, self.rules, self.taxonomy = concepts, rules, Taxonomy(rules)
        self.noun_classes = {noun: index for index, noun in enumerate(concepts.nouns)}
        self._qualities = {name: index for index, name in enumerate(concepts.qualities)}
        self._ternary = {name: index for index, name in enumerate(concepts.ternary_relations)}
        self._relations = {name: index for index, name in enumerate(concepts.relations)}
        for group in rules.relation_synonyms:
            learned = [self._relations[name] for name in group if name in self._relations]
            self._relations = dict.fromkeys(group if learned else (), min(learned, default=0)) | self._relations
        self._covered: dict[str, list[int]] = {}
        for noun, index in self.noun_classes.items():
            for broader in self.taxonomy.lineage(noun):
                self._covered.setdefault(broader, []).append(index)
        self.spare_class = len(concepts.nouns)
        self.class_count = self.spare_class + 1 + len(concepts.taught_nouns)
        for index, noun in enumerate(concepts.taught_nouns, self.spare_class + 1):
            self.noun_classes[noun], self._covered[noun] = index, [index]
        learned_names = {*concepts.relations, *concepts.ternary_relations}
        self._definitions = {name: formula for name, formula in rules.definitions.items() if name not in learned_names}
        self._antonyms = {one: other for pair in rules.antonyms[::-1] for one, other in (pair, pair[::-1])}
        defined = rules.relation_words
        self.relation_words = RelationWords.beyond_lexicon(
            [*defined.names, *learned_names], [*defined.ternary, *concepts.ternary_relations]
        )
        self.definition = lru_cache(maxsize=1 << 10)(self._definition)
        self.class_shares = lru_cache(maxsize=1 << 13)(self._class_shares)
        self.relation = lru_cache(maxsize=1 << 10)(self._relation)

    def knows(self, noun: str) -> bool:
        return bool(self.class_shares(noun).any())

    def has_concept(self, noun: str) -> bool:
        """Whether the noun itself was learned, or kinds of it; not only a broader word."""
        return noun == ANY_OBJECT or self.taxonomy.concept(noun) in self._covered

    def is_taught(self, noun: str) -> bool:
        return bool(self.class_shares(noun)[self.spare_class + 1 :].any())

    def share_table(self, nouns: list[str]) -> Array:
        """`class_shares` for each noun: [nouns, classes]."""
        shares = np.array([self.class_shares(noun) for noun in nouns], np.float32)
        return shares.reshape(len(nouns), self.class_count)

    def quality(self, word: str) -> int | None:
        return self._qualities.get(quality_name(word))

    def ternary_relation(self, phrase: str) -> int | None:
        return self._ternary.get(ternary_name(phrase))

    def antonym(self, phrase: str) -> str | None:
        return self._antonyms.get(relation_name(phrase))

    def _definition(self, phrase: str, is_ternary: bool) -> Formula | None:
        """What the rules say that a relation means, unless it was learned."""
        names = (phrase, relation_name(phrase), *[ternary_name(phrase)] * is_ternary)
        for name in names:
            if name in self._definitions and (formula := expand(name, self._definitions)).is_ternary == is_ternary:
                return formula
            if name in (self._ternary if is_ternary else self._relations):
                break
        return None

    def _relation(self, phrase: str) -> int | None:
        return self._relations.get(relation_name(phrase))

    def _class_shares(self, noun: str) -> Array:
        """How far the noun applies to each class."""
        shares = np.zeros(self.class_count, np.float32)
        if noun == ANY_OBJECT:
            shares[: self.spare_class + 1] = 1
            shares[[index for name in lexicon.BACKDROPS for index in self._covered.get(name, ())]] = 0
        elif concept := self.taxonomy.nearest(noun, self._covered):
            own = self.noun_classes.get(concept)
            shares[self._covered[concept]] = 1 if own is None else self._narrower_share
            shares[[] if own is None else own] = 1
        return shares
