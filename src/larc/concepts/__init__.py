"""How well a word fits an object, a pair or a triple."""
