"""Corpora: their formats, and the scan that samples them."""
