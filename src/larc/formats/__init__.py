"""From files to scenes and utterances, and back: one module a format."""
