"""The shipped methods: their signals and weights."""
