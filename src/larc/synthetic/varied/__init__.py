"""Rooms of many kinds, and sentences as people say them. The `open` model learns from these alone.

Every figure here is model-labelled, from general knowledge. None is fitted to a data set, and none may be: for that
reason nothing here uses `scene.relations.DEGREES` or `truth.colors`.
"""
