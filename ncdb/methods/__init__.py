"""The methods that score compounds, and the one driver that runs them."""
