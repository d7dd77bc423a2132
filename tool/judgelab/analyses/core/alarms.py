"""When a pattern counts as a fault: it must be beyond chance, and large enough to matter."""

from typing import Any

from judgestats import Array, holm

# Several kinds of fault are tested on one file, and they share 5% of false alarms.
LEVEL = 0.05 / 3
MATERIAL = 0.05


def raised(p_values: Any) -> Array:
    """Which of one kind's tests stand after Holm's correction."""
    return holm(p_values) < LEVEL
