"""How far a correlation can be trusted, and the properties of heads."""
