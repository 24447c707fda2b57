"""Reads wordnets and label files, and labels compounds by their hypernyms."""
