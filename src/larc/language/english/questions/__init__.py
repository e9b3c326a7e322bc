"""Questions in English, read into programs that give a value."""
