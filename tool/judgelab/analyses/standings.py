"""Who the systems are, and what each is compared with."""

from typing import Any

import numpy as np
import pandas as pd

from judgelab.analyses import core
from judgelab.analyses.predictions import predicted_outputs
from judgelab.analyses.quantities import Basis, measures_of, panel_name
from judgelab.errors import NotApplicable
from judgelab.frame import UNNAMED_SYSTEMS
from judgestats import FEWEST_CLUSTERS, Array

MOST_SYSTEMS = 1000
NO_INTERVAL = (
    f"the prompts that count lie in fewer than {FEWEST_CLUSTERS} clusters or mostly in one, "
    "too few for an interval"
)


@core.shared
def systems_of(frame: pd.DataFrame) -> pd.Index:
    """The systems' names, whose places are their numbers."""
    names, units = core.task_of(frame).systems, core.units_of(frame)
    if "system" in units and names.empty:
        names = pd.Index(sorted(units["system"].dropna().unique(), key=str.casefold))
    if names.empty:
        raise NotApplicable("needs systems: a `system` for each output, or pair verdicts")
    if tuple(names) == UNNAMED_SYSTEMS:
        raise NotApplicable("needs the systems' names, in `slot_a` and `slot_b`")
    if len(names) > MOST_SYSTEMS:
        raise NotApplicable(f"compares up to {MOST_SYSTEMS:,} systems, and this has {len(names):,}")
    return names


def has_rivals(frame: pd.DataFrame) -> bool:
    """Whether there are two systems to compare."""
    try:
        return len(systems_of(frame)) > 1
    except NotApplicable:
        return False


@core.shared
def system_outputs(frame: pd.DataFrame) -> pd.DataFrame:
    """`predicted_outputs` with numbers for the `system` and `entrant`, or `first` and `second`; and
    for the `prompt` and `cluster`, which are each axis's own. Outputs of no system are dropped."""
    names, outputs = systems_of(frame), predicted_outputs(frame)
    axis = core.codes(outputs["axis"]).astype(int)
    prompt, cluster = (core.numbered(axis, outputs[x]) for x in (prompt_column(frame), "cluster"))
    if "first" in outputs:
        sides = {x: core.codes(outputs[x]).astype(int) for x in ("first", "second")}
        return outputs.assign(prompt=prompt, cluster=cluster, **sides)
    system = np.append(names.get_indexer(outputs["system"].cat.categories), -1)[
        core.codes(outputs["system"])
    ]
    numbers = {
        "prompt": prompt,
        "cluster": cluster,
        "system": system,
        "entrant": axis * len(names) + system,
    }
    outputs = core.with_columns(outputs.drop(columns=["cluster", "system"]), **numbers)
    if system.min() < 0:
        return outputs[system >= 0].assign(prompt=lambda rows: core.numbered(rows["prompt"]))
    return outputs


@core.shared
def entrants_of(frame: pd.DataFrame) -> pd.DataFrame:
    """Row i is entrant i, a system on an axis: its counts, and the axis's `measures_of`.

    A random sample of gold has `corrected` those with two labels of their own.
    """
    names, outputs, measures = systems_of(frame), system_outputs(frame), measures_of(frame)
    axis = np.repeat(measures.index, len(names))
    table = measures.iloc[axis].reset_index(names="axis_number")
    table["system"] = np.tile(names, len(measures))
    for name, column in {"n_outputs": "thing", "n": "judges", "n_labelled": "gold"}.items():
        table[name] = sum_by_entrant(frame, outputs[column].notna())
    table["n_clusters"] = count_on_axes(frame, "cluster")[axis]
    enough = (table["n_labelled"] >= 2) & table["is_random"]
    if "first" in outputs:  # each strength depends on all the others
        enough &= (enough | (table["n_outputs"] == 0)).groupby(axis).transform("all")
    return table.assign(
        corrected=enough & (enough.groupby(axis).transform("sum") >= min(2, len(names)))
    )


@core.shared
def rivals_of(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each axis and two systems: entrants `a` and `b`, whether both are `corrected`, and
    whether they have the `same_judges`: one at least."""
    entrants, n = entrants_of(frame), len(systems_of(frame))
    offsets = np.arange(0, len(entrants), n)[:, None]
    a, b = ((offsets + x).ravel() for x in baseline_second(frame, *np.triu_indices(n, 1)))
    about = ["axis", "axis_number", "kind", "span", "sampling", "round", "looks", "n_clusters"]
    system, corrected = entrants["system"].array, entrants["corrected"].to_numpy()
    pairs = entrants[about].take(a).reset_index(drop=True)
    pairs = pairs.assign(a=a, b=b, system_a=system[a], system_b=system[b])
    return pairs.assign(
        corrected=corrected[a] & corrected[b], same_judges=_same_judges(frame, a, b)
    )


def sum_by_entrant(frame: pd.DataFrame, per_output: Any) -> Array:
    """A comparison counts for both of its systems."""
    outputs, n = system_outputs(frame), len(systems_of(frame))
    size = n * len(core.task_of(frame).axes)
    if "entrant" in outputs:
        return core.sum_by(outputs["entrant"], per_output, size)
    start = core.codes(outputs["axis"]).astype(int) * n
    return np.add(*(core.sum_by(start + outputs[x], per_output, size) for x in ("first", "second")))


def count_on_axes(frame: pd.DataFrame, column: str, having: str = "thing") -> Array:
    """Per axis, how many values of `prompt` or `cluster` there are, among outputs `having` this."""
    outputs = system_outputs(frame)
    marked = outputs[having].notna().to_numpy()
    axis_of = np.full(outputs[column].max() + 1, -1)
    axis_of[outputs[column].to_numpy()[marked]] = core.codes(outputs["axis"])[marked]
    return np.bincount(axis_of + 1, minlength=len(core.task_of(frame).axes) + 1)[1:]


@core.shared
def clusters_by(frame: pd.DataFrame, basis: Basis) -> Array:
    """Per axis, the clusters that have a value on this basis."""
    return count_on_axes(frame, "cluster", "judges" if basis == "judges" else "gold")


def _same_judges(frame: pd.DataFrame, a: Array, b: Array) -> Array:
    answers, outputs = core.answers_of(frame), system_outputs(frame)
    if "first" in outputs or panel_name(frame) == "raters" or not core.may_lack_calls(frame):
        return np.ones(len(a), bool)
    entrant = outputs["entrant"].reindex(range(len(core.units_of(frame))), fill_value=-1).to_numpy()
    graded = np.zeros((len(entrants_of(frame)) + 1, len(answers["judge"].cat.categories)), bool)
    graded[entrant[answers["unit"]], core.codes(answers["judge"])] = True
    graded[~graded.any(axis=1)] = True  # a system with no output lacks more than a judge
    graded = np.packbits(graded, axis=1)
    return np.asarray((graded[a] & graded[b]).any(axis=1))


@core.shared
def prompt_column(frame: pd.DataFrame) -> str:
    """A prompt is an item, or a cluster if none of those holds two outputs of one system."""
    units = core.units_of(frame)
    if "system" not in units or "cluster" not in frame:
        return "item"
    n_cells = core.numbered(units["axis"], units["cluster"], units["system"]).max() + 1
    return "cluster" if n_cells == len(units) else "item"


@core.shared
def baselines_of(frame: pd.DataFrame) -> Array:
    """Per system, its baseline's number or −1: the one that was named, or that pairs imply."""
    task = core.task_of(frame)
    names = task.systems if task.shape == "verdicts" else systems_of(frame)
    baseline = np.full(len(names), -1)
    if task.shape == "verdicts":
        met = (
            core.units_of(frame)[["first", "second"]]
            .drop_duplicates()
            .apply(core.codes)
            .to_numpy()
            .T
        )
        system, other = np.hstack([met, met[::-1]])
        to_hub = _are_hubs(frame, system, other)[other]
        baseline[system[to_hub]] = baseline[other[to_hub]] = other[to_hub]
    if task.study.baseline is not None:
        named = list(names).index(core.find(task.study.baseline, names, "--baseline"))
        baseline[(baseline < 0) | (baseline == baseline[named])] = named
    return baseline


def baseline_second(frame: pd.DataFrame, first: Array, second: Array) -> Array:
    """Two rows: these pairs of systems, turned where the first is the second's baseline."""
    return np.where(baselines_of(frame)[second] == first, [second, first], [first, second])


def _are_hubs(frame: pd.DataFrame, system: Array, other: Array) -> Array:
    """Whether a system's opponents meet only it. Of two systems that holds for both, so then it
    must be called `baseline`, or be listed first by a tool that shuffles the slots itself."""
    task = core.task_of(frame)
    n_opponents = np.bincount(system, minlength=len(task.systems))
    is_centre = core.sum_by(system, n_opponents[other] == 1, len(task.systems)) == n_opponents
    is_marked = task.systems.str.casefold() == "baseline"
    if not is_marked.any() and task.study.shuffled:
        is_marked = ~task.systems.isin(frame["slot_b"].unique())
    return np.asarray(is_centre & ((n_opponents > 1) | is_marked))
