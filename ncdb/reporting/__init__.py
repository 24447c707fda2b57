"""Writes results for people and programs: the HTML report, its tables and charts, and output files."""
