"""Generated rooms, and sentences about them."""
