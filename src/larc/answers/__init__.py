"""What is said back: the Answer, its status, and descriptions of objects."""
