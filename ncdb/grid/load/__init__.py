"""A load from end to end: sample, encode, sweep, publish."""
