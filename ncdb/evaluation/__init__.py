"""Judges methods against ratings, and against each other."""
