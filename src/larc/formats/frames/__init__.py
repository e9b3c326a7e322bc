"""Posed RGB-D frames: their layouts on disk, and their fusion into one cloud."""
