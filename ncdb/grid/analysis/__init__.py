"""A run's correlations with ratings, their statistics, and the properties of heads."""
