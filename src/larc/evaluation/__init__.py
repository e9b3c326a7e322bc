"""Scoring a model on a benchmark."""
