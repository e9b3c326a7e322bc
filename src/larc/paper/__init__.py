"""The paper's tables and figure, from one command."""
