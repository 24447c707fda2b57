"""The first paper: the load, the sweep over its settings, and its analyses."""
