"""Rebuild the bundled embeddings of the words that a photo's boxes are weighed against, after those change."""

from larc.concepts.word_vectors import BUNDLED_CAPTIONS, encoded, packed
from larc.networks.hub import LOOK_MODEL
from larc.photos.words import COLORS, EVERYDAY, KINDS_OF_PEOPLE

if __name__ == "__main__":
    captions = sorted({*EVERYDAY, *KINDS_OF_PEOPLE, *(f"{color} object" for color in COLORS)})
    vectors = encoded(LOOK_MODEL, "caption", captions)
    BUNDLED_CAPTIONS.write_bytes(packed({f"caption:{its}": vectors[row] for row, its in enumerate(captions)}))
