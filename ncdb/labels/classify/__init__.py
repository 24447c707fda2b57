"""The classifiers of Ma, Dima, Barkey and Hinrichs, with an added baseline and a stronger model."""

TRAINING = 2
"""Stored with the results. Raise it whenever a model's training changes, so that old and new don't mix."""
