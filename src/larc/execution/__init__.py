"""Running programs on rooms."""
