"""The files and messages that devices write, one module a format. Each gives the fields of a scene file."""
