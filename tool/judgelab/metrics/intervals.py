"""95% intervals with the cluster as the unit. None is random, and none collapses to a point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import scipy

from judgelab.metrics.arrays import Array, ratio
from judgelab.metrics.sample import Design, Sample, design_effect

Z = NormalDist().inv_cdf(0.975)
# With more items than this, leaving one out is so small a step that a derivative gives it.
MANY_ITEMS = 20_000


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval: three floats, or three arrays."""

    value: Any = np.nan
    low: Any = np.nan
    high: Any = np.nan
    design: Design = field(default=Design(), repr=False, compare=False)
    # How far each row of the sample moves the value, in standard errors.
    influence: Array | None = field(default=None, repr=False, compare=False)
    sample: Sample | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, row: Any, name: str) -> Self:
        """Back from `columns`, out of a table or one of its rows."""
        found = row._asdict() if hasattr(row, "_fields") else row
        value, low, high = (np.asarray(found[name + end], float) for end in ("", "_low", "_high"))
        return cls(value[()], low[()], high[()])

    @classmethod
    def stack(cls, estimates: Sequence[Self]) -> Self:
        rows = [(one.value, one.low, one.high, *one.design) for one in estimates]
        value, low, high, *design = np.array(rows, float).reshape(-1, 6).T
        return cls(value, low, high, Design(*design))

    def columns(self, name: str) -> dict[str, Any]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def correlation_with(self, other: "Estimate") -> float:
        """How far two estimates would move together from one sample of clusters to the next."""
        if self.sample is None or self.influence is None or other.influence is None:
            return 0
        if self.sample is other.sample and not self.sample.clustered:
            return (self.sample.weight * self.influence) @ other.influence
        shared = min(len(self._cluster_influence), len(other._cluster_influence))
        return float(self._cluster_influence[:shared] @ other._cluster_influence[:shared])

    @cached_property
    def _cluster_influence(self) -> Array:
        assert self.sample is not None and self.influence is not None
        return self.sample.cluster_totals(self.influence)


def rate(
    hits: Any, trials: Any = 1, *, sample: Sample | None = None, group: Array | None = None
) -> Estimate:
    """Σ hits / Σ trials over items, overall or per group.

    With one trial an item this is the interval of Agresti and Coull, which adds z²/2 items at
    each end. Several trials of one item are taken together, so repeats never narrow it. In a
    clustered sample, each added item is as heavy as the items that one independent item is worth.

    >>> found = rate(np.ones(326))
    >>> print(found.value, round(found.low, 3))
    1.0 0.986
    """
    hits, trials = (np.asarray(values, float) for values in np.broadcast_arrays(hits, trials))
    sample = sample or Sample.independent(len(hits))
    weight = sample.weight

    def total(values: Array) -> Any:
        return weight @ values if group is None else np.bincount(group, weight * values)

    def residuals(around: Any) -> Array:
        return hits - trials * (around if group is None else around[group])

    hit, tried, design = total(hits), total(trials), Design()
    if sample.clustered:
        design = design_effect(residuals(ratio(hit, tried, 0)), trials, sample, group)
    added, size = Z**2 / 2, ratio(total(trials**2), tried) * np.maximum(design.effect, 1)
    padded = tried + 2 * added * size
    centre = (hit + added * size) / padded
    influence = residuals(centre)
    of_added = added * size**2 * (centre**2 + (1 - centre) ** 2)
    error = np.sqrt(design.effect * total(influence**2) + of_added)
    value = ratio(hit, tried)
    low, high = _ends(value, centre, Z * design.widening * error / padded, (0, 1))
    return Estimate(value, low, high, design, influence / error if group is None else None, sample)


def share(count: Any, n: Any) -> Estimate:
    """`rate` for independent items that are already counted: arrays of counts out of n."""
    padded = n + Z**2
    centre, value = (count + Z**2 / 2) / padded, ratio(count, n)
    margin = Z * np.sqrt(centre * (1 - centre) / padded)
    return Estimate(value, *_ends(value, centre, margin, (0, 1)))


def jackknife(
    statistic: Callable[..., Any],
    terms: Sequence[Array],
    pseudo_items: Sequence[Sequence[Any]],
    sample: Sample,
    bounds: tuple[float, float] = (-1, 1),
) -> Estimate:
    """A function of sums over items, with an interval from leaving out each item in turn.

    `terms` are the arrays to sum, a value per row of the sample. The first says how much an item
    counts, and is 0 if it does not. `statistic` takes the sums and uses only arithmetic and roots.

    A small sample often holds none of the rare items that would move the statistic most, so the
    interval, but not the value, also sees two made-up `pseudo_items`. Each is a list of its terms;
    a term given as an array is averaged.

    >>> scores = np.array([0, 0.5, 1] * 20)
    >>> ends = [[1, 0], [1, 1]]
    >>> mean = jackknife(lambda n, x: x / n, [np.ones(60), scores], ends, Sample.independent(60))
    >>> print(mean.value, round(mean.low, 2), round(mean.high, 2))
    0.5 0.39 0.61
    """
    terms, weight = [np.asarray(term, float) for term in terms], sample.weight
    n = weight @ (terms[0] != 0)
    totals = np.array([weight @ term for term in terms])
    pseudo = np.array([[_mean(term) for term in item] for item in pseudo_items], float)

    def influence_at(sums: Array) -> Array:
        if n <= MANY_ITEMS:
            return statistic(*sums) - statistic(*(s - t for s, t in zip(sums, terms, strict=True)))
        # A complex step gives each derivative exactly, whatever the size of the sums.
        slopes = statistic(*(sums[:, None] + 1e-30j * np.eye(len(sums)))).imag * 1e30
        influence = slopes[0] * terms[0]
        for slope, term in zip(slopes[1:], terms[1:], strict=True):
            influence += slope * term
        return influence

    with np.errstate(divide="ignore", invalid="ignore"):
        value, design = statistic(*totals), Design()
        if n < 2 or not np.isfinite(value):
            return Estimate()
        value = min(value, bounds[1])  # rounding can give a correlation of 1.0000000000000002
        if sample.clustered:
            unpadded = influence_at(totals)
            # Without its one rare item, a statistic can be undefined.
            unpadded[~np.isfinite(unpadded)] = 0
            design = design_effect(unpadded, terms[0], sample)
        pseudo *= np.maximum(design.effect, 1)
        padded = totals + pseudo.sum(axis=0)
        centre, influence = statistic(*padded), influence_at(padded)
        of_pseudo = centre - statistic(*(padded - pseudo).T)
        error = np.sqrt(design.effect * (weight @ influence**2) + of_pseudo @ of_pseudo)
        student = scipy.special.stdtrit(n + 1, 0.975) * np.sqrt((n + 1) / (n + 2))
        low, high = _ends(value, centre, student * design.widening * error, bounds)
        return Estimate(value, low, high, design, influence / error, sample)


def difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b, with an interval built from the two intervals (Zou and Donner's MOVER).

    Two estimates from the same clusters move together, and their influence shows how much. Their
    samples must number the clusters alike.

    >>> gap = difference(Estimate(0.5, 0.2, 0.8), Estimate(0.4, 0.0, 0.8))
    >>> print(round(gap.low, 3), round(gap.high, 3))
    -0.4 0.6
    """
    correlation = np.clip(a.correlation_with(b), -1, 1)

    def margin(first: Any, second: Any) -> Any:
        return np.sqrt(np.abs(first**2 + second**2 - 2 * correlation * first * second))

    value = a.value - b.value
    down, up = margin(a.value - a.low, b.high - b.value), margin(a.high - a.value, b.value - b.low)
    df = np.minimum(a.design.df, b.design.df)
    return Estimate(value, value - down, value + up, Design(df=df))


def mean_difference(
    sum_a: Array,
    n_a: Array,
    sum_b: Array,
    n_b: Array,
    sample: Sample | None = None,
    span: float = 1,
) -> Estimate:
    """Σ sum_a / Σ n_a − Σ sum_b / Σ n_b, where an item may add to either side or to both.

    Values have a range of `span`. The two pseudo-items differ by that much, one each way: for
    yes/no answers that adds one yes and one no to each side.
    """
    sample = sample or Sample.independent(len(n_a))
    one_a, one_b = (ratio(sample.weight @ n, sample.weight @ (n > 0)) for n in (n_a, n_b))
    return jackknife(
        lambda _, a, n_a, b, n_b: a / n_a - b / n_b,
        [n_a + n_b, sum_a, n_a, sum_b, n_b],
        [[one_a, a * one_a, one_a, b * one_b, one_b] for a, b in ((0, span), (span, 0))],
        sample,
        (-span, span),
    )


def paired_difference(
    differences: Array, sample: Sample, weight: Any = 1.0, size: float = 1, span: float = 1
) -> Estimate:
    """The mean of each item's difference between two values, whose range is `span`.

    The two pseudo-items differ by `size`, one each way: for yes/no answers that is the interval of
    Bonett and Price. `weight` is how much each item counts.

    >>> lost_and_gained = np.repeat([-1, 1, 0], [21, 2, 117])
    >>> found = paired_difference(lost_and_gained, Sample.independent(140))
    >>> print(round(found.value, 2), round(found.low, 2), round(found.high, 2))
    -0.14 -0.2 -0.07
    """
    weight = np.broadcast_to(weight, differences.shape)
    typical = ratio(sample.weight @ weight**2, sample.weight @ weight)
    pseudo = [[typical, sign * size * typical] for sign in (1, -1)]
    terms = [weight, weight * differences]
    return jackknife(lambda n, total: total / n, terms, pseudo, sample, (-span, span))


def _mean(term: Any) -> Any:
    return term.mean() if isinstance(term, np.ndarray) else term


def _ends(value: Any, centre: Any, margin: Any, bounds: tuple[float, float]) -> tuple[Any, Any]:
    """centre ± margin, cut to the bounds and widened to include the value."""
    low, high = np.array([centre - margin, centre + margin]).clip(*bounds)
    return np.minimum(low, value), np.maximum(high, value)
