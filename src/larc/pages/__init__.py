"""Web pages that need no network: the viewer, one answer, and the report of failures."""
