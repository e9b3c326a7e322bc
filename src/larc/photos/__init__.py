"""Grounding in a photo: the executor's steps, checked in the picture's plane and by what its boxes show."""
