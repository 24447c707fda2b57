"""Finds the noun compounds of a corpus, for `ncdb find`.

The corpus is turned into token ids, and its words and word pairs are counted. Only the frequent ones are then
tagged, in a few of their uses, to decide whether they are compounds.

Workers do each step on a block of text or a batch of rows. Whatever grows with the corpus stays in a
temporary database. Only `scratch`, `vocabulary` and `candidates` use that, and no worker imports them.
"""
