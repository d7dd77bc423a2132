"""Why a cell of a table is undefined."""

from typing import Any

import numpy as np

from judgestats import FEWEST_CLUSTERS, Array

TOO_FEW_CLUSTERS = (
    f"the items lie in fewer than {FEWEST_CLUSTERS} clusters, too few for an interval"
)


def first_that_holds(notes: dict[str, Any]) -> Array:
    """Per row, the first note whose condition holds, or an empty one."""
    return np.select(np.broadcast_arrays(*notes.values()), list(notes), "")
