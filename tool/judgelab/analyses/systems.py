"""Which system is better? Scores, differences and ranks that hold when the judges are biased."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from judgelab import metrics
from judgelab.analyses import quantities, standings
from judgelab.analyses.core.panel import Panel
from judgelab.analyses.core.questions import per_question
from judgelab.analyses.core.reference import Reference, reference_if_any
from judgelab.analyses.quantities import Quantity
from judgelab.analyses.standings import Systems
from judgelab.errors import NotApplicable
from judgelab.frame import UNNAMED_SYSTEMS
from judgelab.metrics import Array, Estimate, ratio
from judgelab.metrics.groups import mean_by
from judgelab.metrics.ranks import ranks, to_settle
from judgelab.metrics.sample import FEWEST_CLUSTERS, TOO_FEW_CLUSTERS, Design
from judgelab.metrics.strengths import Strengths

MOST_SYSTEMS = 1000
# With pair verdicts each judge's ranking is a fit of its own, so only the busiest get one.
MOST_FITS = 12
NOT_PAIRED = "they share few prompts, so each is scored on its own, which may differ in difficulty"
FEWER_PROMPTS = "it has fewer prompts than another, so go by the differences and ranks"
TOO_FEW_USABLE = (
    f"the labelled or shared prompts lie in fewer than {FEWEST_CLUSTERS} clusters, too few for an "
    "interval"
)
NOT_CONNECTED = "no chain of comparisons connects them"
ONE_SLOT = "each system kept to one slot, so a taste for that slot would look the same"
UNBOUNDED = "it never lost to the other systems, or never won, so it was given one tie with them"


@per_question
def system_scores(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """The leaderboard. Per axis and system, best first: its `score` and `rank`, with intervals.

    `measure` says what the score is: the share of a label, a mean on your scale, or for pairs the
    chance of winning by a Bradley–Terry fit, whose log-odds are in `strength`. Where `corrected` is
    true, a random sample of `n_labelled` trusted labels corrects it. Otherwise it is only the
    judges' opinion, as `judges_score` always is.
    """
    parts = [board.scores() for board in Panel.of(frame, **settings).once(_boards)]
    return pd.concat(parts, ignore_index=True)


@per_question
def system_differences(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis and pair of systems: the score of `system_a` minus that of `system_b`.

    It is taken on the prompts that both answered, if `paired`; a baseline is always `system_b`.
    `detectable` means that `p_holm`, adjusted over the axis's pairs, is below 0.05. Where it is
    not, `n_more_prompts` (new clusters) and `n_more_labels` (the budget of a queue) would make it
    so with `chance_to_settle`.
    """
    parts = [board.differences() for board in Panel.of(frame, **settings).once(_boards)]
    if parts[0].empty:
        raise NotApplicable("needs two systems, and this data has one")
    return pd.concat(parts, ignore_index=True)


@per_question
def judge_rankings(frame: pd.DataFrame, **settings: Any) -> pd.DataFrame:
    """Per axis, judge and system: the `score` and `rank` that this judge alone would give."""
    panel = Panel.of(frame, **settings)
    systems, parts = _systems_of(panel), []
    panel.need(panel.shape, judges=2)
    for quantity in quantities.outcomes(panel):
        if panel.shape == "verdicts":
            scores = _strengths_by_judge(systems)
        else:
            scores = _means_by_judge(systems, quantity)
        scores = scores.dropna(subset="score")
        rank = scores["score"].round(12).groupby(scores["judge"])
        parts.append(
            pd.DataFrame(
                {
                    "axis": quantity.axis,
                    "judge": panel.judges[scores["judge"]],
                    "system": systems.names[scores["system"]],
                    "score": quantity.on_scale(scores["score"].to_numpy()),
                    "rank": rank.rank("min", ascending=panel.study.lower_is_better).to_numpy(int),
                }
            ).sort_values(["judge", "rank", "system"])
        )
    return pd.concat(parts, ignore_index=True)


def _systems_of(panel: Panel) -> Systems:
    systems = panel.once(Systems)
    if tuple(systems.names) == UNNAMED_SYSTEMS:
        raise NotApplicable("needs the systems' names, in `slot_a` and `slot_b`")
    if systems.n > MOST_SYSTEMS:
        raise NotApplicable(f"compares up to {MOST_SYSTEMS:,} systems, and this has {systems.n:,}")
    return systems


def _boards(panel: Panel) -> list["_Board"]:
    systems, reference = _systems_of(panel), reference_if_any(panel)
    return [_Board(systems, x, reference) for x in quantities.outcomes(panel)]


class _Board:
    """One axis. A system is corrected if it has labels, and a difference if both its systems are:
    a corrected score is never set against one that is not."""

    def __init__(self, systems: Systems, quantity: Quantity, reference: Reference | None) -> None:
        self.systems, self.quantity, self.reference = systems, quantity, reference
        self.panel, self.labelled = systems.panel, ~np.isnan(quantity.truth)
        self.n_labelled = systems.count(self.labelled)
        self.corrected = self._can_be_corrected()
        self.judges = self.labels = standings.by_judges(systems, quantity)
        if reference and self.corrected.any():
            self.labels = standings.by_labels(systems, quantity, reference)
        self.both_corrected = self.corrected[systems.pairs[0]] & self.corrected[systems.pairs[1]]
        self.gaps = _either(self.both_corrected, self.labels.differences, self.judges.differences)
        self.p_value = metrics.p_from_interval(self.gaps)
        self.p_holm = metrics.holm(self.p_value)

    def scores(self) -> pd.DataFrame:
        systems, quantity = self.systems, self.quantity
        scores = _either(self.corrected, self.labels.scores, self.judges.scores)
        n = systems.count(~np.isnan(quantity.mean))
        notes = [
            (np.isnan(scores.value), "no readable answer"),
            (np.isnan(scores.low) & ~np.isnan(scores.value), self._no_interval_note()),
            (~self.corrected, self._opinion_note()),
            (~self.corrected & self.corrected.any(), "so it is not ranked among the corrected"),
        ]
        columns = {
            "system": systems.names,
            "axis": quantity.axis,
            "n": n,
            "n_labelled": self.n_labelled,
            **quantity.columns(self.judges.scores, "judges_score"),
            **quantity.columns(scores, "score"),
            "corrected": self.corrected,
            **self._ranks(scores).columns("rank"),
            "measure": quantity.measure,
            "source": np.where(
                self.corrected, self.reference.source if self.reference else "", self._panel_name()
            ),
            "n_clusters": self.panel.n_clusters,
        }
        order = ["rank"]
        if fit := self.labels.fit:
            columns |= self._of_pairs(fit)
            notes.append((fit.unbounded, UNBOUNDED))
            slots_unknown = np.isnan(columns["slot_effect"]) and not self.panel.study.shuffled
            notes.append((~self.corrected & slots_unknown, ONE_SLOT))
            order = ["group", "rank"]
        else:
            notes.append(((n > 0) & (n < standings.NEARLY_ALL * n.max()), FEWER_PROMPTS))
        table = pd.DataFrame(columns | {"note": _joined(notes)})
        return table.sort_values(order, kind="stable", ignore_index=True)

    def differences(self) -> pd.DataFrame:
        systems, quantity, both = self.systems, self.quantity, self.both_corrected
        paired = np.where(both, self.labels.paired, self.judges.paired)
        unknown = np.isnan(self.gaps.value)
        notes = [
            (unknown & paired, "a system has no readable answer"),
            (~paired, NOT_CONNECTED if self.judges.fit else NOT_PAIRED),
            (np.isnan(self.gaps.low) & ~unknown, self._no_interval_note()),
            (~both, self._opinion_note()),
        ]
        return pd.DataFrame(
            {
                "system_a": systems.names[systems.pairs[0]],
                "system_b": systems.names[systems.pairs[1]],
                "axis": quantity.axis,
                "n_shared": np.where(both, self.labels.n_shared, self.judges.n_shared),
                "paired": paired,
                **quantity.gap_columns(self.judges.differences, "judges_difference"),
                **quantity.gap_columns(self.gaps, "difference"),
                "p_value": self.p_value,
                "p_holm": self.p_holm,
                "detectable": self.p_holm < 0.05,
                "corrected": both,
                **self._what_would_settle(),
                "span": quantity.high - quantity.low,
                "note": _joined(notes),
            }
        )

    def _can_be_corrected(self) -> Array:
        enough = (self.n_labelled >= 2) & bool(self.reference and self.reference.is_random)
        if self.panel.shape == "verdicts":  # each strength depends on all the others
            enough &= enough.all()
        return enough & (enough.sum() >= min(2, self.systems.n))

    def _panel_name(self) -> str:
        calls = self.panel.calls
        return "raters" if "human" in calls and calls["human"].fillna(False).all() else "judges"

    def _no_interval_note(self) -> str:
        return TOO_FEW_CLUSTERS if self.panel.n_clusters < FEWEST_CLUSTERS else TOO_FEW_USABLE

    def _opinion_note(self) -> str:
        if self._panel_name() == "raters":
            return "the raters' opinion"
        return f"the judges' opinion: {quantities.why_not_corrected(self.reference)}"

    def _ranks(self, scores: Estimate) -> Estimate:
        a, b = self.systems.pairs
        ranked = ~np.isnan(scores.value) & (self.corrected == self.corrected.any())
        lead = -self.gaps.value if self.panel.study.lower_is_better else self.gaps.value
        lead = np.where(ranked[a] & ranked[b], lead, np.nan)
        found = ranks(a, b, lead, self.p_holm < 0.05, self.systems.n)
        if ranked.all():
            return found
        value, low, high = np.where(ranked, [found.value, found.low, found.high], np.nan)
        return Estimate(value, low, high)

    def _of_pairs(self, fit: Strengths) -> dict[str, Any]:
        against = np.append(self.systems.names, "the others")[fit.opponent]
        return {
            "measure": [f"win rate against {name}" for name in against],
            "strength": fit.strength,
            "slot_effect": self.judges.fit.slot_effect if self.judges.fit else np.nan,
            "group": pd.factorize(fit.group)[0] + 1,
        }

    def _what_would_settle(self) -> dict[str, Array]:
        prompt = self.systems.prompt
        n_prompts = prompt.max() + 1
        n_labelled = np.count_nonzero(np.bincount(prompt[self.labelled]))
        labelled_share = np.where(self.both_corrected, n_labelled / n_prompts, 1)
        # The part of each variance that would be left with every prompt labelled.
        lasting = np.ones(len(self.p_value))
        if (labelled_share < 1).any():
            alone = standings.by_labels_alone(self.systems, self.quantity)
            widths = ratio(alone.high - alone.low, self.gaps.high - self.gaps.low, 1)
            lasting = np.where(labelled_share < 1, np.fmin(widths**2 * labelled_share, 1), 1)
        prompts, labels, chance = to_settle(self.p_value, self.p_holm, labelled_share, lasting)
        return {
            "n_more_prompts": np.ceil(self.panel.n_clusters * (prompts - 1)),
            "n_more_labels": np.round(n_labelled * (labels - 1)) * self.both_corrected,
            "chance_to_settle": chance,
        }


def _either(first: Array, a: Estimate, b: Estimate) -> Estimate:
    """Entry by entry, a where `first` is true and b elsewhere."""
    value, low, high, df = np.where(
        first, [a.value, a.low, a.high, a.design.df], [b.value, b.low, b.high, b.design.df]
    )
    return Estimate(value, low, high, Design(df=df))


def _joined(notes: list[tuple[Array, str]]) -> Array:
    """Per row, the notes that apply to it."""
    applies, texts = zip(*notes, strict=True)
    kinds, kind = np.unique(np.column_stack(applies), axis=0, return_inverse=True)
    return np.array(["; ".join(compress(texts, row)) for row in kinds], object)[kind]


def _means_by_judge(systems: Systems, quantity: Quantity) -> pd.DataFrame:
    panel = systems.panel
    # The first column is for outputs with no system.
    cell = panel.rating_judge * (systems.n + 1) + (systems.of_item + 1)[panel.rating_item]
    means = mean_by(cell, quantity.judged, n_groups=len(panel.judges) * (systems.n + 1))
    means = means.reshape(len(panel.judges), -1)[:, 1:].ravel()
    judge, system = np.divmod(np.arange(len(means)), systems.n)
    return pd.DataFrame({"judge": judge, "system": system, "score": means})


def _strengths_by_judge(systems: Systems) -> pd.DataFrame:
    panel, parts = systems.panel, []
    calls = panel.pairs.first_calls
    for judge in np.argsort(-np.bincount(panel.call_judge), kind="stable")[:MOST_FITS]:
        fit = standings.fit_calls(systems, calls[panel.call_judge[calls] == judge])
        scores = pd.DataFrame({"system": np.arange(systems.n), "score": fit.scores.value})
        # A judge whose votes fall into unconnected groups has a ranking only of its largest.
        largest = fit.group == np.bincount(fit.group).argmax()
        parts.append(scores[largest].assign(judge=judge))
    return pd.concat(parts, ignore_index=True)
