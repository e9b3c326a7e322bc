"""Programs, English to and from them, and the rules about words. No torch."""
