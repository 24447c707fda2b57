"""The public sets of human ratings, which are downloaded and converted to ncdb's own layout."""

from ncdb.inputs.sets.base import PublicSet
from ncdb.inputs.sets.catalogue import SETS
from ncdb.inputs.sets.download import ADDRESS

__all__ = ["ADDRESS", "SETS", "PublicSet"]
