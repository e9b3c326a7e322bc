"""Rebuild the bundled embeddings of the usual words, after the bundled models' nouns or the prompts change."""

import larc
from larc.concepts.word_vectors import BUNDLED, encoded, packed
from larc.networks.hub import LOOK_MODEL
from larc.truth.looks import RIVALS, UNREMARKABLE

if __name__ == "__main__":
    nouns = {noun for name in ("default", "natural") for noun in larc.load(name).config.concepts.nouns}
    qualities = {word for family in (*RIVALS, UNREMARKABLE) for word in family}
    vectors = {}
    for kind, words in (("noun", sorted(nouns)), ("quality", sorted(qualities))):
        vectors |= zip((f"{kind}:{word}" for word in words), encoded(LOOK_MODEL, kind, words), strict=True)
    BUNDLED.write_bytes(packed(vectors))
