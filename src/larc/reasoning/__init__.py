"""From a room and a program to an answer: encoder, concepts, executor and model files."""
