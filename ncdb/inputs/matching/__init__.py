"""Finds the occurrences of listed compounds in text.

`sieve` and `search` quickly narrow a corpus down to candidate lines, and `forms` matches those exactly.
"""
