"""Lays a method's scores out as the tables that `ncdb score` and `ncdb find` return."""
