"""What a table says beside its numbers: why a cell is undefined, and what counts as a fault."""

from typing import Any

import numpy as np

from judgestats import FEWEST_CLUSTERS, Array, holm

# A fault must be beyond chance, and large enough to matter. Three kinds share 5% of false alarms.
LEVEL = 0.05 / 3
MATERIAL = 0.05
TOO_FEW_CLUSTERS = (
    f"the items lie in fewer than {FEWEST_CLUSTERS} clusters or mostly in one, "
    "too few for an interval"
)


def first_that_holds(notes: dict[str, Any]) -> Array:
    """Per row, the first note whose condition holds, or an empty one."""
    return np.select(np.broadcast_arrays(*notes.values()), list(notes), "")


def raised(p_values: Any) -> Array:
    """Which of one kind's tests stand after Holm's correction."""
    return holm(p_values) < LEVEL
