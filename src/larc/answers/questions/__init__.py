"""From a question's program, and the truth of its descriptions, to a value."""
