"""What people say of the photo itself, which is no thing in it."""

import re
from collections.abc import Collection

_ITSELF = r"(?:the|this|that|my)\s+(?P<noun>photo(?:graph)?|picture|pic|image|shot|frame)\b(?!\s+frame)"
_PART = r"(?:left|right|top|bottom|middle|cent(?:er|re)|corner|side|edge|half|part|foreground|background)"
_SAID = re.compile(rf"(?:(?P<beside>\bto\s+the\s+)?\b{_PART}\s+(?P<of>of)|\b(?P<in>in))\s+{_ITSELF}", re.IGNORECASE)


def without_the_photo(text: str, labels: Collection[str]) -> str:
    """The text with spaces for "of the photo" in "on the left of the photo", so that every other word keeps its place.

    A picture on a wall is still a thing: one that a box is labelled as, or that something is "to the left of".
    """

    def blanked(said: re.Match[str]) -> str:
        noun = said["noun"].lower()
        if noun in labels or (said["beside"] and noun == "picture"):
            return said[0]
        return text[said.start() : said.start("of" if said["of"] else "in")].ljust(len(said[0]))

    return _SAID.sub(blanked, text)
