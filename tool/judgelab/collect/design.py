"""The design of a study: every call that one judge is to answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from judgelab.collect.items import Item, ItemKey
from judgelab.collect.plan import Plan
from judgelab.collect.rubric import Rubric
from judgelab.reading.digests import digest


class Call(NamedTuple):
    """The fields that tell one of a judge's calls from another, as a record names them."""

    item: str
    system: str | None
    run: int
    arm: str | None = None
    axis_order: tuple[str, ...] = ()
    slot_a: str | None = None
    slot_b: str | None = None

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Call":
        axes = tuple(record.get("axis_order", ()))
        slots = record.get("slot_a"), record.get("slot_b")
        system, arm = record.get("system"), record.get("arm")
        return cls(record["item"], system, record["run"], arm, axes, *slots)

    @property
    def item_key(self) -> ItemKey:
        return self.item, self.system


def planned_calls(plan: Plan, rubric: Rubric, items: dict[ItemKey, Item]) -> list[Call]:
    """Run by run, then item by item. A sampled item keeps every system's output."""
    by_name: dict[str, list[Item]] = {}
    for item in items.values():
        by_name.setdefault(item.item, []).append(item)
    names = sampled(list(by_name), plan.sample, plan.seed)
    chosen = [item for name in names for item in by_name[name]]
    runs = range(1, plan.runs + 1)
    if rubric.axes:
        arms = dict.fromkeys(plan.arms)
        asks = [(arm, axes) for arm in arms for axes in _axis_orders(arm, rubric)]
        return [Call(*item.key, run, *ask) for run in runs for item in chosen for ask in asks]
    if rubric.verdicts:
        return [
            Call(*item.key, run, slot_a=first, slot_b=second)
            for run in runs
            for item in chosen
            for first, second in _slot_orders(item, plan)
        ]
    return [Call(*item.key, run) for run in runs for item in chosen]


def sampled(names: list[str], size: int | None, seed: int) -> list[str]:
    """Ranking by a hash makes a larger sample contain a smaller one, whatever the file's order."""
    if size is None:
        return names
    return sorted(names, key=lambda name: digest("sample", seed, name))[:size]


def latin_square(axes: Sequence[str]) -> list[tuple[str, ...]]:
    """Williams' square: each axis takes each place once.

    With an even number of axes, each also comes straight after each other axis once.

    >>> ["".join(row) for row in latin_square("RDCA")]
    ['RDAC', 'DCRA', 'CADR', 'ARCD']
    """
    n = len(axes)
    offsets = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(n)]
    return [tuple(axes[(row + offset) % n] for offset in offsets) for row in range(n)]


def _axis_orders(arm: str, rubric: Rubric) -> list[tuple[str, ...]]:
    axes = tuple(rubric.axes)
    if arm == "isolated":
        return [(axis,) for axis in axes]
    return latin_square(axes) if arm == "rotated" else [axes]


def _slot_orders(item: Item, plan: Plan) -> list[tuple[str, str]]:
    first, second = sorted(item.answers or {})
    both = [(first, second), (second, first)]
    if plan.orders == "both":
        return both
    return [both[int(digest("order", plan.seed, item.item), 16) % 2]]
