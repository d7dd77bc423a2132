"""Verdicts name a slot. As answers they name one of the pair's two systems."""

import numpy as np

from judgestats import Array

# An answer names the first or second system by name; the other three are the verdict's own.
FIRST, SECOND, TIE, BOTH, NEITHER = range(5)
INCONSISTENT = -1  # the two orders differ. It agrees with nothing, not even with itself.


def swap(answers: Array, swapped: Array) -> Array:
    """From slots to systems, or back."""
    return np.where(((answers == FIRST) | (answers == SECOND)) & swapped, 1 - answers, answers)
