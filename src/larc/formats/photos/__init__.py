"""A photo and its boxes, as a Scene."""
