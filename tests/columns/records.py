"""Small simulated studies. Nothing in them is symmetric, so that a swap or a sign shows."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import judgelab

# Each judge's chance of a slip. `cat` also leans: to one label, to high scores, or to slot A.
JUDGES = {"ant": 0.25, "bee": 0.1, "cat": 0.35}
PEOPLE = {"rater-1": 0.15, "rater-2": 0.2, "rater-3": 0.3}
SYSTEMS = ["bee", "yak"]
LABELS, GRADES = ["fine", "rude", "spam"], ["1", "2", "3", "10"]
PAIR_ANSWERS = [*SYSTEMS, "tie", "both", "neither"]
AXES, LOW, HIGH = ["tone", "facts", "style"], 1, 5
INCONSISTENT = -1


@dataclass(frozen=True)
class Design:
    shape: str
    target: str | None = None
    clustered: bool = True
    runs: int = 1
    people: bool = False  # in place of gold
    queue: bool = False  # gold on some items only, drawn with unequal chances
    systems: bool = False
    ordered: bool = False
    both_orders: bool = False
    arms: bool = False


DESIGNS = {
    "labels": Design("labels", target="spam", clustered=False),
    "labels in runs": Design("labels", runs=3, queue=True, systems=True),
    "digits by people": Design("grades", people=True),
    "ordered by people": Design("grades", people=True, ordered=True, queue=True),
    "scores": Design("scores", runs=2, systems=True),
    "scores by people": Design("scores", people=True),
    "arms": Design("scores", arms=True),
    "both orders": Design("pairs", target="yak", both_orders=True, runs=2, queue=True),
    "one order": Design("pairs", target="yak"),
    "one order by people": Design("pairs", people=True),
}


@cache
def study(name):
    return Study(DESIGNS[name])


def read(records, **settings):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "judgments.jsonl"
        path.write_text("".join(json.dumps(one) + "\n" for one in records), encoding="utf-8")
        return judgelab.read(path, **settings)


class Study:
    """The records of a design. An answer is a score, or a place in `names`; NaN is missing."""

    def __init__(self, design):
        self.design, self.records = design, list(_records(design))
        self.is_scores, self.is_pairs = design.shape == "scores", design.shape == "pairs"
        self.names = {"labels": LABELS, "grades": GRADES, "pairs": PAIR_ANSWERS}.get(design.shape)
        if design.shape == "grades" and not design.ordered:
            self.names = sorted(GRADES)
        self.axes = AXES if self.is_scores else ["verdict" if self.is_pairs else "label"]
        self.level = "interval" if self.is_scores else "ordinal" if design.ordered else "nominal"
        self.tolerance = (HIGH - LOW) / 8 + 1e-9 if self.is_scores else 0

    @cached_property
    def frame(self):
        settings = {"target": self.design.target, "effect": 10}
        if self.is_scores:
            settings |= {"scale": (LOW, HIGH), "axes": AXES}
        if self.design.ordered:
            settings |= {"labels": GRADES, "ordered": True}
        saved = [{x: one[x] for x in one if x != "chance"} for one in self.records]
        frame = read(saved, **settings)
        if self.design.queue:
            chances = {one["item"]: one["chance"] for one in self.records}
            frame["gold_chance"] = frame["item"].astype(str).map(chances).astype(float)
        return frame

    @cached_property
    def answers(self):
        """A row per record and axis. A `unit` is what was judged: an item, or one output for it."""
        rows = pd.DataFrame(self.records)
        rows["unit"] = rows["item"] + rows.get("system", "")
        rows["cluster"] = pd.factorize(rows.get("cluster", rows["item"]))[0]
        rows["swapped"] = rows["slot_a"] != SYSTEMS[0] if self.is_pairs else False
        if self.is_scores:
            parts = [rows.assign(axis=x, answer=rows["scores"].str[x].astype(float)) for x in AXES]
            rows = pd.concat(parts, ignore_index=True)
            return rows.assign(answer=rows["answer"].where(rows["answer"] <= HIGH))
        said = rows[self.axes[0]]
        if self.is_pairs:
            said = said.mask(said == "A", rows["slot_a"]).mask(said == "B", rows["slot_b"])
        return rows.assign(axis=self.axes[0], answer=self.numbered(said))

    @cached_property
    def units(self):
        return self.answers.drop_duplicates("unit").set_index("unit")

    @cached_property
    def cluster(self):
        return self.units["cluster"].to_numpy()

    def numbered(self, names):
        return names.map({name: place for place, name in enumerate(self.names)}).astype(float)

    def with_axis(self, axis):
        """The `axis` column, for the tables that leave it out where there is only one."""
        return {"axis": axis} if len(self.axes) > 1 else {}

    @cache  # noqa: B019 (a study lives as long as the tests do)
    def calls(self, axis, arm="combined"):
        """The model judges' calls, with the `truth` and whether they are `right`."""
        rows = self.answers[self.answers["judge"].isin(JUDGES) & (self.answers["axis"] == axis)]
        if self.design.arms:
            return rows[rows["arm"] == arm]
        truth = rows["unit"].map(self.truth(axis))
        return rows.assign(truth=truth, right=(rows["answer"] - truth).abs() <= self.tolerance)

    @cache  # noqa: B019
    def graded(self, axis, judge):
        """A judge's calls on the units with gold. Level answers of the raters share the `part`."""
        calls = self.calls(axis).query("judge == @judge and chance > 0").assign(part=1.0)
        if not self.design.people or self.is_scores:
            return calls.dropna(subset="truth")
        truths = calls["unit"].map(self.people(axis).apply(modes, axis=1))
        calls = calls.assign(truth=truths, part=1 / truths.map(len)).explode("truth")
        calls = calls.astype({"truth": float}).dropna(subset="truth").reset_index(drop=True)
        return calls.assign(right=calls["answer"] == calls["truth"])

    @cache  # noqa: B019
    def panel(self, axis, arm="combined"):
        """Units × judges: the first run's answer. Two orders become one answer."""
        calls = self.calls(axis, arm)
        if arm == "rotated":
            calls = calls.sort_values("axis_order", key=lambda orders: orders.map(json.dumps))
            return self.wide(calls.drop_duplicates(["unit", "judge"]))
        if not self.design.both_orders:
            return self.wide(calls[calls["run"] == 1])
        plain, swapped = self.orders
        return plain.where(plain == swapped, INCONSISTENT).where(plain.notna() & swapped.notna())

    @cached_property
    def orders(self):
        """For pairs, two tables of the first run: the first system in slot A, and in slot B."""
        calls = self.calls("verdict").query("run == 1")
        return self.wide(calls[~calls["swapped"]]), self.wide(calls[calls["swapped"]])

    def people(self, axis):
        """Units × human raters."""
        rows = self.answers
        return self.wide(rows[rows["judge"].isin(PEOPLE) & (rows["axis"] == axis)])

    def wide(self, rows, values="answer"):
        return rows.pivot(index="unit", columns="judge", values=values).reindex(self.units.index)

    @cache  # noqa: B019
    def truth(self, axis):
        """Per unit: gold, or the people's mean, or their most common answer unless it is level."""
        if self.design.people:
            people = self.people(axis)
            truth = people.mean(axis=1) if self.is_scores else people.apply(sole_mode, axis=1)
        elif self.is_scores:
            truth = self.units["gold"].str[axis].astype(float)
        else:
            truth = self.numbered(self.units["gold"])
        return truth.where(self.units["chance"].notna())

    def flags(self, answers):
        """1 where the target label is given or the target system fails; NaN stays NaN."""
        if self.is_pairs:
            flagged = answers.isin([0, PAIR_ANSWERS.index("neither")])
        else:
            flagged = answers == self.names.index(self.design.target)
        return flagged.astype(float).where(answers.notna())

    def panel_flags(self):
        """Units × judges, with the two orders averaged."""
        if self.design.both_orders:
            both = pd.concat([self.flags(order) for order in self.orders])
            return both.groupby("unit").mean().reindex(self.units.index)
        return self.flags(self.panel(self.axes[0]))


def modes(answers):
    known = [answer for answer in answers if not np.isnan(answer)]
    most = max(map(known.count, known), default=0)
    return sorted({answer for answer in known if known.count(answer) == most})


def sole_mode(answers):
    leading = modes(answers)
    return leading[0] if len(leading) == 1 else np.nan


def _records(design):
    """Most items of a cluster are twins, so an interval that ignores clusters is far too narrow."""
    for cluster in range(60 if design.clustered else 150):
        for member in range(3 + cluster % 3 if design.clustered else 1):
            rng = np.random.default_rng([cluster, member == 3])
            item = {
                "item": f"q{cluster}-{member}",
                "category": ["chat", "code", "chat", "maths", "code"][cluster % 5],
                "meta": {"formal": cluster % 7 < 3},
                "chance": rng.choice([0.4, 0.8, np.nan], p=[0.4, 0.5, 0.1]) if design.queue else 1,
            }
            if np.isnan(item["chance"]):
                item["chance"] = None
            if design.clustered:
                item["cluster"] = f"topic-{cluster}"
            for system in SYSTEMS if design.systems else [None]:
                yield from _on_one_unit(design, rng, item | ({"system": system} if system else {}))


def _on_one_unit(design, rng, unit):
    if design.shape == "scores":
        shared = rng.normal()
        truth = {
            axis: 3 + load * shared + 0.35 * rng.normal()
            for axis, load in zip(AXES, (0.9, -0.9, 0.3), strict=True)
        }
        gold = {axis: _on_the_scale(axis, score) for axis, score in truth.items()}
    elif design.shape == "pairs":
        truth = gold = str(rng.choice([*SYSTEMS, "tie"], p=[0.5, 0.38, 0.12]))
    elif design.shape == "grades":
        truth = gold = str(rng.choice(GRADES, p=[0.2, 0.2, 0.25, 0.35]))
    else:
        truth = gold = str(rng.choice(LABELS, p=[0.45, 0.25, 0.3]))
    if unit["chance"] and not design.people:
        unit = unit | {"gold": gold}
    lengths, swapped = rng.integers(10, 500, 2).tolist(), bool(rng.random() < 0.4)
    if design.shape != "pairs":
        unit = unit | {"length": lengths[0]}

    for judge, slip in (JUDGES | PEOPLE if design.people else JUDGES).items():
        if judge in PEOPLE and rng.random() < 0.15:
            continue
        for run in range(1, design.runs + 1):
            call = unit | {"judge": judge, "run": run}
            if judge in PEOPLE:
                call["judge_kind"] = "human"
            slips = slip + 0.07 * (run - 1)
            if design.arms:
                yield from _in_each_arm(rng, call, truth)
            elif design.shape == "scores":
                yield call | _scores(rng, call, truth, slips)
            elif design.shape == "pairs":
                for order in (False, True) if design.both_orders else [swapped]:
                    yield call | _verdict(rng, judge, truth, slips, order, lengths)
            else:
                yield call | _label(rng, judge, truth, slips)


def _gap(rng, judge, is_hard):
    """`ant` leaves gaps mostly on one kind of item, and `cat` anywhere."""
    return rng.random() < {"ant": 0.35 if is_hard else 0.04, "cat": 0.12}.get(judge, 0)


def _label(rng, judge, truth, slip):
    if _gap(rng, judge, truth in ("spam", "10")):
        return {"label": None, "reason": "content_filter" if rng.random() < 0.3 else "timeout"}
    if rng.random() > slip:
        return {"label": truth}
    if truth in GRADES:
        step = 1 if judge == "cat" else rng.choice([-2, -1, 1])
        return {"label": GRADES[(GRADES.index(truth) + step) % len(GRADES)]}
    others = [label for label in LABELS if label != truth]
    return {"label": others[-1] if judge == "cat" else str(rng.choice(others))}


def _verdict(rng, judge, truth, slip, swapped, lengths):
    slots, lengths = (SYSTEMS[::-1], lengths[::-1]) if swapped else (SYSTEMS, lengths)
    verdict = "tie" if truth == "tie" else "AB"[slots.index(truth)]
    if rng.random() < slip:
        verdict = str(rng.choice(["A", "B", "tie", "neither"], p=[0.35, 0.35, 0.1, 0.2]))
        verdict = "A" if judge == "cat" else verdict
    if judge == "cat" and verdict == "tie":
        verdict = "B"
    record = {"verdict": None if _gap(rng, judge, truth == "yak") else verdict}
    if judge == "cat":
        record["logprobs"] = {option: -1 - 4 * rng.random() for option in ("A", "B", "tie")}
        record["logprobs"][verdict] = -rng.random() / 2
    names = ("slot_a", "slot_b", "length_a", "length_b")
    return record | dict(zip(names, [*slots, *lengths], strict=True))


def _on_the_scale(axis, score):
    """`style` has 17 levels, and so goes into bins. The others have 5."""
    steps = 4 if axis == "style" else 1
    return round(min(max(score, LOW), HIGH) * steps) / steps


def _scores(rng, call, truth, slip):
    mood, scores = rng.normal(), {}
    for axis, score in truth.items():
        lean = (1.5 if axis == "style" else 0.4) if call["judge"] == "cat" else 0
        scores[axis] = _on_the_scale(axis, score + lean + 1.6 * slip * (mood + rng.normal()))
    if _gap(rng, call["judge"], truth["tone"] > 3):
        scores["tone"] = 9 if call["judge"] == "cat" else None
    return {"scores": scores}


def _in_each_arm(rng, call, truth):
    """One call has a halo, and an axis that is asked first scores higher. There are no gaps."""

    def scored(halo, first=None):
        shift = {axis: halo + 0.6 * (axis == first) + 0.6 * rng.normal() for axis in AXES}
        return {"scores": {axis: _on_the_scale(axis, truth[axis] + shift[axis]) for axis in AXES}}

    call = {name: value for name, value in call.items() if name != "gold"}
    yield call | {"arm": "combined"} | scored(0.9 * rng.normal())
    yield call | {"arm": "isolated"} | scored(0)
    for turn in range(3):
        order = AXES[turn:] + AXES[:turn]
        yield call | {"arm": "rotated", "axis_order": order} | scored(0, order[0])
