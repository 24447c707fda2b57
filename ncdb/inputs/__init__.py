"""Readers for tables, ratings, corpora and word vectors, with matching, sampling and downloads."""
