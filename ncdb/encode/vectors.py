"""What an encoder returns. It needs no torch, so a cluster's client can hold it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class RoleVectors:
    """Roles come in the order of `ncdb.stats.spans.STORED_ROLES`: modif, head, cont, cls."""

    means: NDArray[np.float32]
    """[passage, role, layer, width]; zeros where a role has no piece."""
    n_pieces: NDArray[np.int32]
    """[passage, role]"""
    windowed: NDArray[np.bool_]
    """[passage]: whether it was too long, and cut to a window around the compound."""
