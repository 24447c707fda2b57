"""Senses and hypernyms, and the labels that follow from them."""
