"""English to programs, offline; and back."""
