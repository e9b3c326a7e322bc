"""Rebuild the bundled digest of WordNet 3.0.

    apt-get install wordnet-base
    python scripts/rebuild_wordnet.py /usr/share/wordnet

It writes two sorted, tab-separated tables, which `larc.language.wordnet` searches without loading them:

    words.tsv    word; its weight as a noun, verb, adjective and adverb; its physical senses, as `id:weight`;
                 and, for an irregular form, its bases, as `part:base`
    things.tsv   a physical sense's id; its category; its names; the ids of what it is a kind of; what it is for

A weight is how often WordNet's tagged texts use the word so, plus a little for each sense that they never use.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

DIGEST = Path(__file__).parents[1] / "src/larc/bundled/wordnet"
PARTS = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}  # with their digits in a sense key
CATEGORIES = {5: "animal", 6: "artifact", 8: "body", 13: "food", 17: "object", 18: "person", 20: "plant"}
CATEGORIES |= {27: "substance"}
TOP_FILE = 3
TOPS = {"person": "person", "animal": "animal", "plant": "plant", "food": "food", "artifact": "artifact"}
TOPS |= {"object": "object"}
TAGGED_USE = 4  # a use in the tagged texts weighs this many untagged senses
FIRST_SENSE = 2  # the editors put the commonest sense first, also where they had no counts
PURPOSE = re.compile(r"\b(?:for|used to|used in|designed to|serves to) ((?:\w+ly )?[a-z]+(?: [a-z]+){0,7})")


class Synset(NamedTuple):
    file: int
    names: list[tuple[str, int]]  # each with its number in a sense key
    parents: list[str]
    is_instance: bool
    gloss: str

    @property
    def category(self) -> str | None:
        if self.is_instance:
            return None
        return TOPS.get(self.names[0][0]) if self.file == TOP_FILE else CATEGORIES.get(self.file)


def rows(path: Path) -> Iterator[str]:
    return (line for line in path.read_text().splitlines() if not line.startswith(" "))


def read_synsets(path: Path) -> dict[str, Synset]:
    synsets = {}
    for line in rows(path):
        head, _, gloss = line.partition(" | ")
        offset, file, _, count, *fields = head.split()
        end = 2 * int(count, 16)
        spellings = [re.sub(r"\(.*", "", name) for name in fields[:end:2]]
        names = [(name, int(number, 16)) for name, number in zip(spellings, fields[1:end:2], strict=True)]
        pointers = list(zip(fields[end + 1 :: 4], fields[end + 2 :: 4], strict=False))
        parents = [target for symbol, target in pointers if symbol == "@"]
        synsets[offset] = Synset(int(file), names, parents, any(symbol == "@i" for symbol, _ in pointers), gloss)
    return synsets


def read_counts(path: Path) -> Counter[tuple[str, str, int, int]]:
    counts: Counter[tuple[str, str, int, int]] = Counter()
    part_of = {digit: part for part, digits in PARTS.items() for digit in digits}
    for line in rows(path):
        key, _, count = line.split()
        lemma, _, place = key.partition("%")
        digit, file, number, *_ = place.split(":")
        counts[lemma, part_of[digit], int(file), int(number)] += int(count)
    return counts


def spoken(lemma: str) -> str:
    return re.sub(r"[_-]", " ", lemma.lower())


def is_common(name: str, synset: Synset) -> bool:
    """Proper names and Latin ones are left out, but not "TV" or "Thermos"."""
    is_product = synset.category in ("artifact", "food")
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z_-]*", name)) and (name.islower() or is_product)


def write(path: Path, table: list[list[str]]) -> None:
    path.write_bytes("".join(sorted("\t".join(row).rstrip("\t") + "\n" for row in table)).encode("ascii"))


def rebuild(source: Path) -> None:
    counts = read_counts(source / "cntlist.rev")
    nouns = read_synsets(source / "data.noun")
    physical = [offset for offset, synset in nouns.items() if synset.category]
    ids = {offset: f"{index:x}" for index, offset in enumerate(physical)}
    weights: dict[str, Counter[str]] = defaultdict(Counter)
    senses: dict[str, Counter[str]] = defaultdict(Counter)
    bases: dict[str, list[str]] = defaultdict(list)
    for part in PARTS:
        synsets = nouns if part == "noun" else read_synsets(source / f"data.{part}")
        for line in rows(source / f"index.{part}"):
            lemma, _, count, *fields = line.split()
            for rank, offset in enumerate(fields[-int(count) :]):
                synset = synsets[offset]
                names = [entry for entry in synset.names if entry[0].lower() == lemma and is_common(entry[0], synset)]
                if not names:
                    continue
                tagged = counts[lemma, part, synset.file, names[0][1]]
                weight = TAGGED_USE * tagged + (1 if rank else FIRST_SENSE)
                weights[spoken(lemma)][part] += weight
                if part == "noun" and offset in ids:
                    senses[spoken(lemma)][ids[offset]] += weight
        for line in rows(source / f"{part}.exc"):
            form, *lemmas = map(spoken, line.split())
            bases[form] += [f"{part}:{lemma}" for lemma in lemmas if lemma in weights and weights[lemma][part]]

    words = []
    for word in weights.keys() | {form for form, found in bases.items() if found}:
        uses = [str(weights[word][part] or "") for part in PARTS]
        things = " ".join(f"{sense}:{weight}" for sense, weight in senses[word].most_common())
        words.append([word, *uses, things, ",".join(bases[word])])
    write(DIGEST / "words.tsv", words)

    things_table = []
    for offset in physical:
        synset = nouns[offset]
        names_text = ",".join(spoken(name) for name, _ in synset.names if is_common(name, synset))
        parents = " ".join(ids[parent] for parent in synset.parents if parent in ids)
        purposes = PURPOSE.findall(synset.gloss.partition('"')[0]) if synset.category == "artifact" else []
        things_table.append([ids[offset], str(synset.category), names_text, parents, ",".join(purposes)])
    write(DIGEST / "things.tsv", things_table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the bundled digest of WordNet 3.0.")
    parser.add_argument("source", type=Path, help="the folder that holds data.noun")
    rebuild(parser.parse_args().source)
