"""Readers for the corpus formats, and the scan that samples sentences from them."""
