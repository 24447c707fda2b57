"""Ranks, the bootstrap and folds: arrays in, arrays out."""
