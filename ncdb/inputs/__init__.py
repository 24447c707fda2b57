"""Ratings, corpora, matching, sampling, word vectors and downloads."""
