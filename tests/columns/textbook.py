"""The statistics as a textbook or another library gives them. Nothing here comes from judgelab.

A table is an array of items × judges with NaN for gaps. A negative answer agrees with nothing.
"""

from dataclasses import dataclass

import krippendorff
import numpy as np
from scipy import stats
from statsmodels.stats.proportion import proportion_confint


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float
    exact: bool = False  # whether judgelab should give these very ends


def standard_error(statistic, cluster, *columns):
    """From computing the statistic again without each cluster in turn."""
    cluster, columns = np.asarray(cluster), [np.asarray(column, float) for column in columns]
    without = [statistic(*(x[cluster != one] for x in columns)) for one in np.unique(cluster)]
    return np.std(without) * np.sqrt(len(without) - 1)


def jackknife(statistic, cluster, *columns):
    value = statistic(*(np.asarray(column, float) for column in columns))
    margin = _student(cluster) * standard_error(statistic, cluster, *columns)
    return Interval(value, value - margin, value + margin)


def rate(hits, cluster, weight=1):
    """Agresti and Coull's interval, on as many independent items as would be equally precise.

    Entries that are NaN or weigh nothing are left out.
    """
    hits, cluster, weight = np.broadcast_arrays(np.asarray(hits, float), cluster, weight)
    known = ~np.isnan(hits) & (weight > 0)
    hits, cluster, weight = hits[known], cluster[known], weight[known].astype(float)
    if not len(hits):
        return Interval(np.nan, np.nan, np.nan, exact=True)
    value, n = mean(hits, weight), len(set(cluster))
    plain = n == len(hits) and np.ptp(weight) == 0 and set(hits) <= {0, 1}
    if not plain and 0 < value < 1:
        error = standard_error(mean, cluster, hits, weight) * _student(cluster) / 1.96
        n = value * (1 - value) / error**2
    return Interval(value, *proportion_confint(value * n, n, method="agresti_coull"), exact=plain)


def _student(cluster):
    return stats.t.ppf(0.975, len(set(cluster)) - 1)


def implied_p(table, column, n_clusters):
    """The p-values of a column whose interval is checked too: 0.05 where an end touches zero."""
    low, high = table[f"{column}_low"], table[f"{column}_high"]
    value, margin = (low + high) / 2, (high - low) / 2
    student = stats.t(n_clusters - 1)
    return 2 * student.sf(student.ppf(0.975) * np.abs(value) / margin)


def holm(p_values):
    p_values = np.asarray(p_values, float)
    adjusted, highest = np.empty(len(p_values)), 0
    for step, place in enumerate(np.argsort(p_values)):
        adjusted[place] = highest = min(max(highest, p_values[place] * (len(p_values) - step)), 1)
    return adjusted


def mean(values, weight=None):
    return values.mean() if weight is None else values @ weight / weight.sum()


def mean_gap(values, inside):
    return values[inside == 1].mean() - values[inside == 0].mean()


def pearson(x, y, weight=None):
    covariance = np.cov(x, y, aweights=weight)
    return covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])


def chance_agreement(a, b, weight, stratum=None):
    """How often a and b would agree if each were shuffled within the strata."""
    if stratum is not None:
        parts = [stratum == one for one in set(stratum)]
        within = [weight[x].sum() * chance_agreement(a[x], b[x], weight[x]) for x in parts]
        return sum(within) / weight.sum()
    labels = np.unique(a[a >= 0])[:, None]
    return ((a == labels) @ weight) @ ((b == labels) @ weight) / weight.sum() ** 2


def cohen_kappa(a, b, weight, stratum=None):
    chance = chance_agreement(a, b, weight, stratum)
    return (mean((a == b) & (a >= 0), weight) - chance) / (1 - chance)


def quadratic_kappa(given, truth, weight):
    """1 − squared error / that of shuffled answers. A gap is a guess: any item's true value."""
    centre = mean(truth, weight)
    variance, gap = mean((truth - centre) ** 2, weight), np.isnan(given)

    def squared_distance(to):
        return np.where(gap, variance + (centre - to) ** 2, (given - to) ** 2)

    shuffled = mean(squared_distance(centre), weight) + variance
    return 1 - mean(squared_distance(truth), weight) / shuffled


def alpha(table, level):
    return krippendorff.alpha(np.asarray(table, float).T, level_of_measurement=level)


def label_counts(table):
    table = np.asarray(table, float)
    return (table[:, :, None] == np.unique(table[table >= 0])).sum(axis=1)


def pairwise_agreement(table):
    """Per item, the share of judge pairs that agree; NaN with fewer than two answers."""
    counts, n = label_counts(table), np.isfinite(np.asarray(table, float)).sum(axis=1)
    return (counts * (counts - 1)).sum(axis=1) / np.where(n > 1, n * (n - 1), np.nan)


def label_shares(table):
    counts = label_counts(table)
    counts = counts[counts.any(axis=1)]
    return (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)


def fleiss_kappa(table):
    chance = (label_shares(table) ** 2).sum()
    return (np.nanmean(pairwise_agreement(table)) - chance) / (1 - chance)


def gwet_ac1(table):
    shares = label_shares(table)
    chance = (shares * (1 - shares)).sum() / (len(shares) - 1)
    return (np.nanmean(pairwise_agreement(table)) - chance) / (1 - chance)


def icc(table):
    """Shrout and Fleiss' ICC(2,1), for a table without gaps."""
    n, k = table.shape
    items, judges = k * table.mean(axis=1).var(ddof=1), n * table.mean(axis=0).var(ddof=1)
    total = table.var() * n * k
    error = (total - (n - 1) * items - (k - 1) * judges) / ((n - 1) * (k - 1))
    return (items - error) / (items + (k - 1) * error + k * (judges - error) / n)


def binned(scores, bins, low, high):
    return np.minimum(np.floor((scores - low) * bins / (high - low)), bins - 1)
