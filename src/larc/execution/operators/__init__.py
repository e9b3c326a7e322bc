"""The executor's swappable operators."""

from larc.execution.operators import paper, probabilistic

OPERATORS = {"probabilistic": probabilistic.OPERATORS, "paper": paper.OPERATORS}
