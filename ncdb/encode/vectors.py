"""The result of encoding. This module does not import torch, so a cluster's client can run without it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class RoleVectors:
    """The pooled vectors of some passages. Roles are in the order modif, head, cont, cls (`STORED_ROLES`)."""

    means: NDArray[np.float32]
    """The mean vectors as [passage, role, layer, width], with zeros where a role has no subword."""
    n_pieces: NDArray[np.int32]
    """The number of subwords as [passage, role]."""
    windowed: NDArray[np.bool_]
    """Whether each passage was too long for the model, and was truncated around the compound."""
