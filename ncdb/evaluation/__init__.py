"""Judges methods against ratings and against each other. It reads only the one table of scores."""
