"""What every statistic gives: a value, and how far each cluster moves it.

The interval, the p-value, a difference and a sample size all follow from that, each written once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from judgestats.arrays import Array, ratio

Z = 1.959963984540054  # the normal quantile for a two-sided 5% test
Z_80 = 0.8416212335729143  # and for 80% power
MOST_DENSE_CELLS = 20_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Estimate:
    """A `value` with its 95% interval, `low` to `high`. NaN means undefined.

    The fields are numbers, or arrays with an entry per group.

    >>> Estimate(value=0.5, centre=0.5, error=0.1)
    0.500 (95% interval 0.304 to 0.696)
    """

    value: Any = np.nan
    centre: Any = np.nan  # the value with the pseudo-items; the interval lies around it
    error: Any = np.nan  # the standard error
    df: Any = np.inf  # degrees of freedom; NaN where there are too few clusters for an interval
    bounds: tuple[Any, Any] = (-np.inf, np.inf)  # what the statistic can be
    design_effect: Any = 1.0  # the variance, over what it would be with independent rows (Kish)
    # Gives the change from leaving out each cluster, as a sparse table of groups by clusters.
    influence: Callable[[], Any] | None = None
    looks: Any = 1  # how many looks at growing data share the interval's 5% (Bonferroni)

    @classmethod
    def of(cls, row: Any, name: str, df: Any = np.inf) -> "Estimate":
        """Back from `columns`, out of a table or one of its rows."""
        value, low, high = (np.asarray(row[name + end], float)[()] for end in ("", "_low", "_high"))
        return cls(value, (low + high) / 2, (high - low) / (2 * _student(df, 0.95)), df)

    def columns(self, name: str) -> dict[str, Any]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def interval(self, level: Any = 0.95) -> tuple[Any, Any]:
        """centre ± Student's t × error, cut to the bounds and widened to hold the value."""
        margin = _student(self.df, 1 - (1 - level) / self.looks) * self.error
        low = np.clip(self.centre - margin, *self.bounds)
        high = np.clip(self.centre + margin, *self.bounds)
        return np.minimum(low, self.value), np.maximum(high, self.value)

    @property
    def low(self) -> Any:
        return self._usual_interval[0]

    @property
    def high(self) -> Any:
        return self._usual_interval[1]

    def p_value(self, null: Any = 0.0) -> Any:
        """Two-sided: 0.05 where an end of the interval just touches the null value.

        >>> print(round(Estimate(0.196, 0.196, 0.1).p_value(), 3))
        0.05
        """
        t = np.abs(ratio(self.centre - null, self.error))
        return np.minimum(self.looks * 2 * scipy.special.stdtr(self.df, -t), 1)

    def growth_to_detect(self, effect: Any) -> Any:
        """How many times larger the sample must be to show this effect with 80% power.

        >>> print(round(Estimate(0, 0, 0.1).growth_to_detect(0.14), 1))
        4.0
        """
        return ratio((Z + Z_80) * self.error, effect) ** 2

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference, group by group. Its variance is var a + var b − 2 cov(a, b).

        Two estimates from the same clusters move together, and their influence shows how much.

        >>> Estimate(0.5, 0.5, 0.03) - Estimate(0.4, 0.4, 0.04)
        0.100 (95% interval 0.002 to 0.198)
        """
        if self.influence is None or other.influence is None:
            return _difference(self, other, 0.0)
        a, b = self.influence(), other.influence()
        shared = min(a.shape[1], b.shape[1])
        covariance = a[:, :shared].multiply(b[:, :shared]).sum(axis=1)
        return _difference(self, other, covariance.reshape(np.shape(self.value - other.value))[()])

    def between(self, a: Array, b: Array) -> "Estimate":
        """`self[a] - self[b]`, for many pairs of groups at once."""
        return _difference(self[a], self[b], self.covariance()[a, b])

    def covariance(self) -> Array:
        """Groups by groups: the sum over clusters of the two groups' influence, multiplied."""
        if self.influence is None:
            return np.zeros((len(self.value), len(self.value)))
        influence = self.influence()
        if influence.shape[0] * influence.shape[1] > MOST_DENSE_CELLS:
            return np.asarray((influence @ influence.T).toarray())
        dense = influence.toarray()
        return np.asarray(dense @ dense.T)

    def __getitem__(self, groups: Any) -> "Estimate":
        """The estimate for one group, or for several."""
        influence, shape = self.influence, np.shape(self.value)
        rows = np.atleast_1d(np.arange(shape[0])[groups])

        def picked(per_group: Any) -> Any:
            return per_group[groups] if np.ndim(per_group) else per_group

        return Estimate(
            *map(picked, (self.value, self.centre, self.error, self.df)),
            bounds=(picked(self.bounds[0]), picked(self.bounds[1])),  # type: ignore[misc]
            design_effect=picked(self.design_effect),
            influence=None if influence is None else lambda: influence()[rows],
            looks=picked(self.looks),
        )

    def __repr__(self) -> str:
        rows = np.column_stack(np.broadcast_arrays(self.value, self.low, self.high))
        return "\n".join("{:.3f} (95% interval {:.3f} to {:.3f})".format(*row) for row in rows)

    @cached_property
    def _usual_interval(self) -> tuple[Any, Any]:
        return self.interval()


def _difference(a: Estimate, b: Estimate, covariance: Any) -> Estimate:
    variance = np.maximum(a.error**2 + b.error**2 - 2 * covariance, 0)
    bounds = a.bounds[0] - b.bounds[1], a.bounds[1] - b.bounds[0]
    df, looks = np.minimum(a.df, b.df), np.maximum(a.looks, b.looks)
    value, centre = a.value - b.value, a.centre - b.centre
    return Estimate(value, centre, np.sqrt(variance), df, bounds, looks=looks)


def _student(df: Any, level: Any) -> Any:
    return scipy.special.stdtrit(df, (1 + level) / 2)
