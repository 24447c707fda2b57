"""The steps of `ncdb find`: number the tokens, count, and judge only what is frequent."""
