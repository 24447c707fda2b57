"""From sentences to a method's scores. `ncdb score` and `ncdb methods` take the same steps."""
