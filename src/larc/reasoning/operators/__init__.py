"""The executor's swappable operators."""

from larc.reasoning.operators import paper, probabilistic

OPERATORS = {"probabilistic": probabilistic.OPERATORS, "paper": paper.OPERATORS}
