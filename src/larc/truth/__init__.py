"""Whether words are true of objects, by labels, attributes and plain geometry. Every value is from 0 to 1."""
