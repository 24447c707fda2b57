"""Statistics on NumPy arrays: correlations, the bootstrap, cross-validation folds and regression."""
