"""Turns text into vectors: the mean hidden state of a compound's modifier, head and context."""
