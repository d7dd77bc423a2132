"""Scores and differences between systems by one source: the judges, or trusted labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from judgelab.analyses import quantities
from judgelab.analyses.core import rows
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.reference import Reference
from judgelab.analyses.quantities import Quantity, Values
from judgelab.errors import NotApplicable
from judgelab.metrics import FEWEST_CLUSTERS, Array, Estimate
from judgelab.metrics.groups import count_distinct, positions_of, renumbered
from judgelab.metrics.joint import Joint, cross_products
from judgelab.metrics.prediction import predict
from judgelab.metrics.strengths import Strengths, Votes, bradley_terry

# Two systems are compared on the prompts they share, if those are this many or half of either's.
ENOUGH_SHARED = 30
# Above this share of both systems' prompts, the few others are not worth setting aside.
NEARLY_ALL = 0.99


class Systems:
    """A panel's systems, numbered in the order of their names, and every pair of them."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        if panel.shape == "verdicts":
            self.names, self.of_item = panel.pairs.systems, panel.item_systems
        elif "system" in panel.calls and panel.calls["system"].notna().any():
            self.names, self.of_item = _named(panel.items["system"])
        else:
            raise NotApplicable("needs systems: a `system` for each output, or pair verdicts")
        self.n = len(self.names)
        self.opponent = self._opponents()

    @cached_property
    def pairs(self) -> Array:
        """Every two systems: two rows."""
        return self.baseline_second(*np.triu_indices(self.n, 1))

    def baseline_second(self, first: Array, second: Array) -> Array:
        """The pairs, turned where the first is the second's baseline: two rows."""
        return np.where(self.opponent[second] == first, [second, first], [first, second])

    @cached_property
    def prompt(self) -> Array:
        """Per item, a number for the prompt that it answers."""
        if "cluster" not in self.panel.calls or clusters_are_prompts(self.panel):
            return self.panel.sample.cluster
        return renumbered(rows.codes(self.panel.items["item"])[0])

    def count(self, items: Array) -> Array:
        """Per system, how many of these items (a mask) are about it."""
        numbers = self.of_item[..., items].ravel()
        return np.bincount(numbers[numbers >= 0], minlength=self.n)

    def _opponents(self) -> Array:
        """Per system, its baseline or −1: the one that was named, or one that the data implies."""
        opponent = np.full(self.n, -1)
        if self.panel.shape == "verdicts":
            first, second = self.of_item
            pairs = np.array(np.divmod(pd.unique(first * self.n + second), self.n))
            system, other = np.hstack([pairs, pairs[::-1]])
            to_hub = self._are_hubs(system, other)[other]
            opponent[system[to_hub]] = opponent[other[to_hub]] = other[to_hub]
        if self.panel.study.baseline is not None:
            name = rows.find(self.panel.study.baseline, self.names, "--baseline")
            named = list(self.names).index(name)
            opponent[(opponent < 0) | (opponent == opponent[named])] = named
        return opponent

    def _are_hubs(self, system: Array, other: Array) -> Array:
        """Whether a system's opponents meet only it. Of two systems that holds for both, so then it
        must be called `baseline`, or be listed first by a tool that shuffles the slots itself."""
        n_opponents = np.bincount(system, minlength=self.n)
        is_centre = np.bincount(system, n_opponents[other] == 1, self.n) == n_opponents
        always_first = np.bincount(self.panel.pairs.slots[1], minlength=self.n) == 0
        is_marked = self.names.str.casefold() == "baseline"
        if not is_marked.any() and self.panel.study.shuffled:
            is_marked = always_first
        return np.asarray(is_centre & ((n_opponents > 1) | is_marked))


@dataclass(frozen=True)
class Standing:
    scores: Estimate  # per system, from 0 to 1
    differences: Estimate  # per pair
    n_shared: Array  # per pair: the prompts that both answered, or the votes between them
    paired: Array  # per pair: whether the difference is taken on the same prompts
    fit: Strengths | None = None


def clusters_are_prompts(panel: Panel) -> bool:
    """Whether no cluster holds two outputs of one system, as where each output has its own id."""
    if "system" not in panel.calls or "cluster" not in panel.calls:
        return False
    return count_distinct(panel.sample.cluster, quantities.system_numbers(panel)) == panel.n_items


def by_judges(systems: Systems, quantity: Quantity) -> Standing:
    panel = systems.panel
    if panel.shape != "verdicts":
        return _of_means(systems, quantities.opinion(panel, quantity))
    return _of_strengths(systems, fit_calls(systems, panel.pairs.first_calls), quantity.mean)


def by_labels(systems: Systems, quantity: Quantity, reference: Reference) -> Standing:
    """From a random sample of labels, with the judges' answers to narrow it."""
    if systems.panel.shape == "verdicts":
        fit = _corrected_strengths(systems, quantity, reference)
        return _of_strengths(systems, fit, quantity.truth)
    values = quantities.corrected(systems.panel, quantity, reference, systems.of_item + 1)
    return _of_means(systems, values)


def by_labels_alone(systems: Systems, quantity: Quantity) -> Estimate:
    """Per pair, the difference on the labelled items, with no weights and no help from judges."""
    known, cluster = ~np.isnan(quantity.truth), systems.panel.sample.cluster
    if systems.panel.shape == "verdicts":
        first, second = systems.of_item[:, known]
        votes = Votes(first, second, quantity.truth[known], np.flatnonzero(known), cluster[known])
        joint = bradley_terry(votes, systems.n, slot_effect=False, opponent=systems.opponent).scores
    else:
        values = Values(quantity.truth, cluster, np.ones(len(known))).take(known)
        joint = values.means(systems.of_item[known], systems.n)
    return joint.differences(*systems.pairs)


def fit_calls(systems: Systems, calls: Array) -> Strengths:
    """Bradley–Terry on these of the judges' calls."""
    panel = systems.panel
    first_won = panel.once(quantities.call_wins)[calls]
    calls, first_won = calls[~np.isnan(first_won)], first_won[~np.isnan(first_won)]
    won = np.where(panel.pairs.swapped[calls], 1 - first_won, first_won)
    slot_a, slot_b = panel.pairs.slots[:, calls]
    item = panel.call_item[calls]
    votes = Votes(slot_a, slot_b, won, item, panel.sample.cluster[item])
    slots_are_real = not panel.study.shuffled
    return bradley_terry(votes, systems.n, slot_effect=slots_are_real, opponent=systems.opponent)


def _named(system: pd.Series) -> tuple[pd.Index, Array]:
    numbers, names = rows.codes(system)
    used = names[np.bincount(numbers + 1, minlength=len(names) + 1)[1:] > 0]
    ordered = pd.Index(sorted(used, key=str.casefold))
    return ordered, np.append(ordered.get_indexer(names), -1)[numbers]


def _of_means(systems: Systems, values: Values) -> Standing:
    """A difference rests on the prompts that both systems answered. Taken over all of each one's
    prompts, it would favour a system that skipped the hard ones."""
    a, b, system, prompt = *systems.pairs, systems.of_item, systems.prompt
    joint = _if_enough(values.means(system, systems.n), values.truth, values.cluster)
    differences = joint.differences(a, b)
    counts = (system >= 0) & (values.prediction is not None or ~np.isnan(values.truth))
    shared = cross_products(np.ones(counts.sum()), prompt[counts], system[counts], systems.n)
    n_shared, (fewer, more) = shared[a, b], np.sort([shared[a, a], shared[b, b]], axis=0)
    paired = n_shared >= np.clip(fewer / 2, 2, ENOUGH_SHARED)
    partly = np.flatnonzero(paired & (n_shared < NEARLY_ALL * more))
    outputs = []
    if len(partly):
        outputs = positions_of(np.where(counts, system, systems.n), systems.n + 1)
    for pair in partly:
        first, second = outputs[a[pair]], outputs[b[pair]]
        first = first[np.isin(prompt[first], prompt[second], kind="table")]
        second = second[np.isin(prompt[second], prompt[first], kind="table")]
        both = values.take(np.append(first, second))
        means = both.means(np.repeat([0, 1], len(first)), 2)
        found = _if_enough(means, both.truth, both.cluster).differences(0, 1)
        # With no label on the shared prompts, all the prompts have to serve.
        paired[pair] = not np.isnan(found.value)
        if paired[pair]:
            differences.value[pair], differences.design.df[pair] = found.value, found.design.df
            differences.low[pair], differences.high[pair] = found.low, found.high
    return Standing(joint.each(), differences, n_shared.astype(int), paired)


def _if_enough(joint: Joint, answers: Array, cluster: Array) -> Joint:
    """Without its intervals, if the items that have an answer lie in too few clusters."""
    if count_distinct(cluster[~np.isnan(answers)]) >= FEWEST_CLUSTERS:
        return joint
    return replace(joint, df=np.full(len(joint.df), np.nan))


def _of_strengths(systems: Systems, fit: Strengths, answers: Array) -> Standing:
    a, b = systems.pairs
    scores = _if_enough(fit.scores, answers, systems.panel.sample.cluster)
    differences, connected = scores.differences(a, b), fit.group[a] == fit.group[b]
    for values in (differences.value, differences.low, differences.high):
        values[~connected] = np.nan
    first, second = systems.of_item
    met = np.bincount(first * systems.n + second, minlength=systems.n**2).reshape(systems.n, -1)
    return Standing(scores.each(), differences, (met + met.T)[a, b], connected, fit)


def _corrected_strengths(systems: Systems, quantity: Quantity, reference: Reference) -> Strengths:
    """Each comparison is predicted from both sides, so that each system has its own correction."""
    panel, truth, weight = systems.panel, quantity.truth, 1 / reference.chance
    (first, second), cluster = systems.of_item, panel.sample.cluster
    votes = Votes(first, second, truth, np.arange(panel.n_items), cluster)
    if not np.isnan(truth).any():
        return bradley_terry(votes, systems.n, slot_effect=False, opponent=systems.opponent)
    columns = quantities.predictors(panel, quantity)
    for_first, for_second = predict(
        np.append(truth, 1 - truth),
        np.tile(weight, 2),
        np.vstack([columns, 1 - columns]),
        np.tile(panel.categories[0], 2),
        np.append(first, second),
        np.tile(cluster, 2),
    ).reshape(2, -1)
    votes = votes._replace(won=(for_first + 1 - for_second) / 2)
    return bradley_terry(
        votes,
        systems.n,
        slot_effect=False,
        opponent=systems.opponent,
        error=truth - votes.won,
        weight=weight,
    )
