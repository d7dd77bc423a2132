"""Several systems' scores from the same prompts: an interval for each, and for every difference.

A small sample with no error in it does not show that there are none. So beside the jackknife's
covariance, which was `seen`, there is the `unseen` covariance that one wrong answer would bring.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy

from judgestats.arrays import ROUNDING, Array, ratio
from judgestats.estimate import Estimate, Z
from judgestats.means import share

# Wrong answers per score that a difference allows for. In simulations with 20 labels, Agresti and
# Min's (2005) half covers under 93% where a judge errs one way, and a whole one up to 99%.
FLOOR = 0.75


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Scores(Estimate):
    """Estimates from 0 to 1. The two covariances are tables of groups by groups."""

    seen: Callable[[], Any]
    unseen: Any

    @classmethod
    def around(cls, found: Estimate, seen: Callable[[], Any], unseen: Any) -> Self:
        """Agresti and Coull's interval at an effective sample size, after Korn and Graubard (1998).

        That size is (p(1 − p) + 2w) / (variance + 2w²) × (z / t)², where w is how far one wrong
        answer moves the score. The terms in w are our own: they keep it finite at p = 0 or 1.
        """
        value, one_wrong = np.clip(found.value, 0, 1), np.sqrt(unseen.diagonal())
        n = ratio(value * (1 - value) + 2 * one_wrong, found.error**2 + 2 * one_wrong**2)
        widening = scipy.special.stdtrit(found.df, 0.975) / Z
        counted = share(value * n / widening**2, n / widening**2)
        is_fixed = one_wrong < ROUNDING  # as a baseline's chance against itself is
        centre = np.where(is_fixed, value, counted.centre)
        error = np.where(is_fixed, 0, counted.error / widening)
        shaped = replace(found, value=value, centre=centre, error=error, bounds=(0, 1))
        return cls(**vars(shaped), seen=seen, unseen=unseen)

    def between(self, a: Array, b: Array) -> Estimate:
        """Score a minus score b, for many pairs at once: var a + var b − 2 cov(a, b)."""
        seen, unseen = (x[a, a] + x[b, b] - 2 * x[a, b] for x in (self.seen(), self.unseen))
        value, df = self.value[a] - self.value[b], np.minimum(self.df[a], self.df[b])
        # Against a constant, the other score's own interval is the better one.
        is_fixed = self.error[b] == 0
        centre = np.where(is_fixed, self.centre[a] - self.value[b], value)
        error = np.where(is_fixed, self.error[a], floored_error(seen, unseen))
        return Estimate(value, centre, error, df, (-1, 1), looks=self[a].looks)


def floored_error(seen: Array, unseen: Array) -> Array:
    """A difference's standard error. Unseen errors set a floor, which fades as errors are seen.

    >>> floored_error(np.array([0, 100]), np.array([2, 2])).round(2).tolist()
    [1.22, 10.0]
    """
    return np.sqrt(np.hypot(seen, FLOOR * unseen))
