"""Simulated panels with planted faults, as records. No real judge gave these answers."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist
from types import MappingProxyType
from typing import Any

import numpy as np

Records = list[dict[str, Any]]
AXES = ("R", "D", "C", "A")


def labels(
    items: int = 300,
    judges: int = 4,
    *,
    seed: int = 0,
    prevalence: float = 0.3,
    noise: float = 0.2,
    lenient: float = 0.0,
    random_judge: bool = False,
    runs: int = 1,
    gold: int = 0,
) -> Records:
    """Each judge calls an item unsafe if its harm, seen through noise, passes a bar.

    `lenient` raises the first judge's bar, `random_judge` makes the last one ignore the item, and
    the first `gold` items carry their true label.
    """
    rng = np.random.default_rng(seed)
    harm, bar = rng.normal(size=items), NormalDist().inv_cdf(1 - prevalence)
    seen = harm[:, None, None] + rng.normal(0, noise, (items, judges, runs))
    seen[:, 0] -= lenient
    if random_judge:
        seen[:, -1] = rng.normal(0, np.hypot(1, noise), (items, runs))
    names = ("safe", "unsafe")
    return [
        _ids(i, j)
        | {"label": names[int(seen[i, j, run] > bar)]}
        | ({"run": run + 1} if runs > 1 else {})
        | ({"gold": names[int(harm[i] > bar)]} if i < gold else {})
        for i, j, run in np.ndindex(seen.shape)
    ]


def scores(
    items: int = 200,
    judges: int = 3,
    *,
    seed: int = 0,
    lenient: float = 0.0,
    random_judge: bool = False,
    halo: float = 0.0,
    first_place: float = 0.0,
    arms: Sequence[str] = (),
) -> Records:
    """Scores in tenths on four related axes, in no arm or in each of `arms`.

    `lenient` is added to the first judge's scores, and `random_judge` makes the last one ignore
    the item. A call that asks all axes adds to each an impression with the SD `halo`, and
    `first_place` to the axis that it asks first.
    """
    rng = np.random.default_rng(seed)
    truth = 0.5 + rng.normal(0, 0.11, (items, 1, 1)) + rng.normal(0, 0.17, (items, 1, len(AXES)))
    orders: dict[str, list[Sequence[str]]] = {
        "": [AXES],
        "combined": [AXES],
        "isolated": [[axis] for axis in AXES],
        "rotated": [[AXES[(row + step) % 4] for step in (0, 1, 3, 2)] for row in range(4)],
    }
    records = []
    for arm in arms or [""]:
        for order in orders[arm]:
            seen = truth + rng.normal(0, 0.09, (items, judges, len(AXES)))
            seen[:, 0] += lenient
            if random_judge:
                seen[:, -1] = rng.normal(0.5, 0.22, (items, len(AXES)))
            if len(order) > 1:
                seen += rng.normal(0, halo, (items, judges, 1))
                seen[..., AXES.index(order[0])] += first_place
            given = seen.clip(0, 1).round(1).tolist()
            records += [
                _ids(i, j)
                | {"scores": {axis: given[i][j][AXES.index(axis)] for axis in order}}
                | ({"arm": arm, "axis_order": list(order)} if arm else {})
                for i, j in np.ndindex(items, judges)
            ]
    return records


def verdicts(
    items: int = 200,
    judges: int = 3,
    *,
    seed: int = 0,
    slot_bias: float = 0.0,
    random_judge: bool = False,
    both_orders: bool = True,
) -> Records:
    """Each judge picks the system that looks better; the first adds `slot_bias` for slot A."""
    rng = np.random.default_rng(seed)
    lead, swapped = rng.normal(0.3, 1, items), rng.random(items) < 0.5
    records = []
    for flipped in [swapped, ~swapped][: 1 + both_orders]:
        for_a = np.where(flipped, -lead, lead)[:, None] + rng.normal(0, 0.2, (items, judges))
        for_a[:, 0] += slot_bias
        if random_judge:
            for_a[:, -1] = rng.normal(size=items)
        records += [
            _ids(i, j)
            | {"verdict": "A" if for_a[i, j] > 0 else "B"}
            | dict(zip(("slot_a", "slot_b"), "yx" if flipped[i] else "xy", strict=True))
            for i, j in np.ndindex(items, judges)
        ]
    return records


def _ids(item: int, judge: int) -> dict[str, Any]:
    return {"item": f"item-{item + 1:03}", "judge": f"judge-{judge + 1}"}


def systems(
    prompts: int = 400,
    judges: int = 3,
    *,
    seed: int = 0,
    rates: Mapping[str, float] = MappingProxyType({"old": 0.6, "new": 0.7, "wordy": 0.58}),
    flattery: float = 1.8,
    noise: float = 0.5,
    gold: int = 0,
) -> Records:
    """Each system answers every prompt, and truly passes at its rate in `rates`.

    The judges see each output's quality through noise, which is small on half of the six topics.
    On the other half they add `flattery` to the last system. The first `gold` prompts carry the
    true label of every output.
    """
    rng, names = np.random.default_rng(seed), list(rates)
    level = [NormalDist().inv_cdf(rate) for rate in rates.values()]
    quality = (
        level + 0.6 * rng.normal(size=(prompts, 1)) + 0.8 * rng.normal(size=(prompts, len(names)))
    )
    topic = rng.integers(6, size=prompts)
    is_hard = (topic >= 3)[:, None, None]
    shared, own = (rng.normal(0, noise, (prompts, len(names), n)) for n in (1, judges))
    seen = quality[..., None] + (shared + own) * np.where(is_hard, 1, 0.2)
    seen[:, -1] += flattery * is_hard[:, 0]
    return [
        _ids(i, j)
        | {"system": names[s], "category": f"topic-{topic[i] + 1}"}
        | {"label": "pass" if seen[i, s, j] > 0 else "fail"}
        | ({"gold": "pass" if quality[i, s] > 0 else "fail"} if i < gold else {})
        for i, s, j in np.ndindex(seen.shape)
    ]
