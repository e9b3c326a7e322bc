"""Rooms: the scene format, its readers, box geometry and generated rooms. No torch."""
