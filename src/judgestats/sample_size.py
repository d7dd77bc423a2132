"""What a sample can see: two-sided tests at the 5% level, by the normal approximation.

statsmodels gives the same numbers one at a time, but takes longer to import than a summary runs.
Here n counts independent items: divide clustered ones by their design effect first.
"""

from typing import Any

import numpy as np
import scipy

from judgestats.arrays import ratio
from judgestats.estimate import Z_80, Z


def power(effect: Any, n: Any, null_variance: Any, variance: Any) -> Any:
    """The chance of detecting a true difference, given its variances for n = 1.

    For two groups of n with rates p ± d/2 these are 2p(1 − p) and 2p(1 − p) − d²/2. For n pairs
    of which a share ψ is discordant they are ψ and ψ − d².

    >>> print(round(power(0.087, 100, 0.1895, 0.1857), 2))
    0.52
    """
    shift, bar = effect * np.sqrt(n), Z * np.sqrt(null_variance)
    return sum(scipy.special.ndtr(ratio(side * shift - bar, np.sqrt(variance))) for side in (1, -1))


def items_needed(effect: Any, null_variance: Any, variance: Any) -> Any:
    """The n that gives 80% power.

    >>> print(items_needed(0.01, 0.189528, 0.189478))
    14875.0
    """
    return np.ceil(ratio(Z * np.sqrt(null_variance) + Z_80 * np.sqrt(variance), effect) ** 2)


def mde_2se(p: Any, n: Any) -> Any:
    """Two standard errors of the difference between two groups of n: 2·√(2p(1 − p)/n).

    >>> print(round(mde_2se(0.106, 100), 3))
    0.087
    """
    return np.where((p > 0) & (p < 1), 2 * np.sqrt(ratio(2 * p * (1 - p), n)), np.nan)[()]


def mde_80(p: Any, n: Any) -> Any:
    """The difference that two groups of n, centred on p, detect with 80% power.

    It solves d·√n = z·√v + z₈₀·√(v − d²/2) with v = 2p(1 − p), and is undefined where it would
    push a group's rate past 0 or 1.

    >>> print(round(mde_80(0.106, 100), 3))
    0.121
    """
    lead = n + Z_80**2 / 2
    root = Z_80 * np.sqrt(np.maximum(lead - Z**2 / 2, 0))
    effect = np.sqrt(2 * p * (1 - p)) * (Z * np.sqrt(n) + root) / lead
    return np.where((effect < 2 * np.minimum(p, 1 - p)) & (n > Z**2), effect, np.nan)[()]


def growth_to_settle(z: float) -> float:
    """How many times larger a sample must grow to put its interval clear of a threshold, with a
    chance of four in five. At present the estimate is `z` standard errors from the threshold.

    The true value may be nearer than the estimate, so after growing k times z is normal with the
    mean z·√k and the variance k − 1 (the predictive power of Spiegelhalter and others).

    >>> round(growth_to_settle(1.9)), round(growth_to_settle(0))
    (2, 61)
    """
    growth = np.geomspace(1.05, 64, 400)
    chance = power(abs(z), growth, 1, growth - 1)
    return float(growth[np.argmax(chance >= 0.8)])
