class LarcError(Exception):
    """Bad input. The message is one line that names the place and the cause."""
