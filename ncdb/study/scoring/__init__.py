"""How literal a compound is: the methods behind `ncdb score`."""
