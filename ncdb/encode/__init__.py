"""Turns text into vectors: the mean hidden state of a compound's modifier, head and context."""

PRECISIONS = ("float32", "bfloat16", "int8")
"""From the most precise to the least. Stored work serves its own precision and the later ones."""
DEVICES = ("auto", "cpu", "cuda", "mps")
