"""How large a loss could be, where a few severe errors may lie outside the sample."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from judgestats.arrays import Array, ratio
from judgestats.estimate import Estimate, Z

# An event that n draws all miss is rarer than −ln(0.05) / n, at 5% (Hanley and Lippman-Hand 1983).
RULE_OF_THREE = 3


def upper_limit(
    loss: Estimate, largest_step: Array, n_labelled: ArrayLike, span: float | Array = 1
) -> Array:
    """A limit that the true mean loss exceeds at most 5% of the time. It is the highest of three.

    1. The end of the usual interval.
    2. The loss, plus errors of the whole `span` at the rate that `n_labelled` clusters could miss.
    3. For errors that are rare but were seen, Wilson's (1927) limit: the δ that solves
       δ = z √(variance + δ × step), since more such errors would also bring more variance. The
       step is the most that one cluster adds to the loss. For counts it is close to Poisson's.

    With no error in 150 labels the loss may still be 2%. With one, Poisson's limit is 4.74 / 150:

    >>> step = np.array([0, 1 / 150])
    >>> (150 * upper_limit(Estimate(step, step, step), step, 150)).round(2).tolist()
    [3.0, 4.79]
    """
    widening = scipy.special.stdtrit(loss.df, 0.975) / Z
    z_squared = (RULE_OF_THREE + np.log(loss.looks)) * widening**2
    half = z_squared * largest_step / 2
    seen = half + np.sqrt(z_squared * loss.error**2 + half**2)
    unseen = ratio(RULE_OF_THREE * span, n_labelled)
    return np.maximum(loss.high, loss.value + np.maximum(seen, unseen))
