"""Rooms as data: scenes, their axes, point clouds and box geometry."""
