"""The judges against gold or people."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import judgelab

from .compare import That, check, on, saying
from .records import GRADES, HIGH, JUDGES, LOW, PEOPLE, modes
from .textbook import alpha, cohen_kappa, jackknife, mean, pearson, quadratic_kappa, rate


def weighted(calls):
    """A unit weighs one over its chance of being labelled, shared among its calls."""
    share = calls["part"] / calls.groupby("unit")["part"].transform("sum")
    return calls.assign(share=share, weight=share / calls["chance"])


def answered(calls):
    return weighted(calls.dropna(subset="answer"))


def share_right(calls):
    return rate(calls["right"], calls["cluster"], calls["weight"])


def against_truth(statistic, calls, *more):
    columns = [calls[name] for name in ("answer", "truth", "weight", *more)]
    return jackknife(statistic, calls["cluster"], *columns)


def as_amounts(data, calls):
    """Labels that are numbers keep their spacing."""
    if data.is_scores:
        return calls
    number = dict(enumerate(map(float, data.names)))
    return calls.assign(answer=calls["answer"].map(number), truth=calls["truth"].map(number))


def at_worst(data, calls, *strata):
    """Each gap as the far end of the scale, or as the commonest wrong label of its stratum."""
    calls = calls.copy()
    for index, call in calls[calls["answer"].isna()].iterrows():
        if data.level == "nominal":
            alike = calls[(calls[list(strata)] == call[list(strata)]).all(axis=1)]
            wrong = alike[alike["truth"] != call["truth"]].groupby("truth")["weight"].sum()
            worst = wrong.idxmax() if len(wrong) else np.nan
        elif data.is_scores:
            worst = LOW if call["truth"] > (LOW + HIGH) / 2 else HIGH
        else:
            worst = 0 if GRADES[int(call["truth"])] == "10" else 3
        calls.loc[index, "answer"] = worst
    return calls


def agreement(data, calls):
    if data.level != "nominal":
        return against_truth(quadratic_kappa, as_amounts(data, calls))
    return against_truth(cohen_kappa, calls, "swapped")


def within_categories(data, asked):
    calls = at_worst(data, asked, "category", "swapped")
    calls["stratum"] = calls.groupby(["category", "swapped"]).ngroup()

    def pooled(answer, truth, weight, stratum):
        """1 − squared error / that of answers shuffled within their category."""
        parts = [(answer[x], truth[x], weight[x]) for x in (stratum == np.unique(stratum)[:, None])]
        shuffled = sum(w @ (a[:, None] - t) ** 2 @ w / w.sum() for a, t, w in parts)
        return 1 - weight @ (answer - truth) ** 2 / shuffled

    settled = calls[calls["part"] == 1]
    by_stratum = settled.groupby("stratum")["truth"]
    usual = (
        by_stratum.transform(np.quantile, 0.5, method="lower")
        if data.is_scores
        else by_stratum.transform(lambda x: x.mode()[0])
    )
    unusual = (settled["truth"] - usual).abs() > data.tolerance
    statistic, calls = (
        (cohen_kappa, calls) if data.level == "nominal" else (pooled, as_amounts(data, calls))
    )
    return {
        "kappa_within": against_truth(statistic, calls, "stratum"),
        "n_unusual": settled["unit"][unusual].nunique(),
    }


def on_the_target(data, calls):
    truly = data.flags(calls["truth"])
    flags = calls.assign(answer=data.flags(calls["answer"]).fillna(1 - truly), truth=truly)
    return against_truth(cohen_kappa, flags, "swapped")


def constant_answers(data, calls):
    """The accuracy of each answer that could be given throughout."""
    truth, weight = calls["truth"].to_numpy(), calls["weight"].to_numpy()
    if data.is_scores:
        scores = np.unique(truth) + data.tolerance - 1e-9
        return {x: mean(abs(truth - x) <= data.tolerance, weight) for x in scores}
    found = {name: mean(truth == place, weight) for place, name in enumerate(data.names)}
    if data.is_pairs:
        in_a = calls["swapped"].to_numpy(int)
        found |= {"slot A": mean(truth == in_a, weight), "slot B": mean(truth == 1 - in_a, weight)}
    return found


def baseline(data, calls):
    accuracy = constant_answers(data, calls)
    best = max(accuracy.values())

    def is_best(answer):
        if not data.is_scores:
            return np.isclose(accuracy[answer], best)
        close = (calls["truth"] - float(answer)).abs() <= data.tolerance + 0.005  # it is rounded
        return np.isclose(mean(close, calls["weight"]), best)

    return {"baseline": best, "baseline_answer": That("a best constant answer", is_best)}


def errors_on_the_scale(calls):
    error, weight = calls["answer"] - calls["truth"], calls["weight"]
    return {
        "r": against_truth(pearson, calls),
        "bias": jackknife(mean, calls["cluster"], error, weight),
        "mean_abs_error": mean(error.abs(), weight),
    }


def flag_rates(data, calls):
    flagged, truly = data.flags(calls["answer"]), data.flags(calls["truth"])
    return {
        "sensitivity": rate(flagged, calls["cluster"], calls["weight"] * truly),
        "specificity": rate(1 - flagged, calls["cluster"], calls["weight"] * (1 - truly)),
    }


def by_order(data, judge):
    plain, swapped = (order[judge] for order in data.orders)
    truth = data.truth("verdict")
    same_winner = (plain == swapped) & plain.isin([0, 1]) & truth.notna()
    weight = same_winner / data.units["chance"]
    return {
        "n_right_first_order": (plain == truth).sum(),
        "n_right_swapped": (swapped == truth).sum(),
        "n_right_both": ((plain == truth) & (swapped == truth)).sum(),
        "accuracy_when_consistent": rate(plain == truth, data.cluster, weight),
    }


def accuracy_note(data, axis, judge):
    parts = [f"{data.design.runs} runs"] if data.design.runs > 1 else []
    if data.design.people and not data.is_scores:
        level = data.people(axis).apply(lambda answers: len(modes(answers)) > 1, axis=1)
        parts.append(f"level on {(level & data.units['chance'].notna()).sum()} items")
    parts += ["leave out the missing"] if data.design.target and judge != "bee" else []
    return saying(*parts) if parts else ""


@on("labels", "labels in runs", "digits by people", "ordered by people", "scores", "both orders")
def test_judge_accuracy(data, table):
    rows = []
    for axis, judge in product(data.axes, JUDGES):
        asked = weighted(data.graded(axis, judge))
        read = answered(asked)
        kappa = quadratic_kappa if data.is_scores else cohen_kappa
        row = {
            "judge": judge,
            **data.with_axis(axis),
            "n": read["unit"].nunique(),
            "n_asked": asked["unit"].nunique(),
            "n_missing": asked["unit"][asked["answer"].isna()].nunique(),
            "n_absent": 0,
            "n_clusters": asked["cluster"].nunique(),
            "accuracy": share_right(read),
            **baseline(data, read),
            "kappa": agreement(data, read) if data.is_pairs else against_truth(kappa, read),
            "agreement": agreement(data, asked),
            "agreement_worst": agreement(data, at_worst(data, asked, "swapped")),
            "agreement_answered": agreement(data, read),
            **within_categories(data, asked),
            "constant_answer": "",
            "sampling": "queue" if data.design.queue else "complete",
            "reference": "human raters" if data.design.people else "gold",
            "note": accuracy_note(data, axis, judge),
        }
        if data.level != "nominal":
            row |= errors_on_the_scale(as_amounts(data, read))
        elif data.design.shape == "grades":
            row["agreement_if_ordered"] = against_truth(quadratic_kappa, as_amounts(data, asked))
        if data.design.target:
            row |= flag_rates(data, read) | {"target_kappa": on_the_target(data, asked)}
        if data.design.both_orders:
            row |= by_order(data, judge)
        rows.append(row)
    check(table, rows, "judge", *data.with_axis(""))


@on("labels in runs", "digits by people", "both orders")
def test_confusion(data, table):
    calls = pd.concat(answered(data.graded(data.axes[0], judge)) for judge in JUDGES)
    sums = calls.groupby(["judge", "truth", "answer"])[["part", "share"]].sum()
    used = sorted({*calls["truth"], *calls["answer"]})
    rows = [
        {
            "judge": judge,
            "reference": data.names[int(truth)],
            "answer": data.names[int(answer)],
            "count": sums["part"].get((judge, truth, answer), 0),
            "items": sums["share"].get((judge, truth, answer), 0),
        }
        for judge, truth, answer in product(JUDGES, used, used)
    ]
    check(table, rows, "judge", "reference", "answer")


@on("labels", "labels in runs")
def test_label_accuracy(data, table):
    rows = []
    for judge, (place, label) in product(JUDGES, enumerate(data.names)):
        asked = weighted(data.graded("label", judge))
        read = answered(asked)
        truly, said = asked[asked["truth"] == place], read[read["answer"] == place]
        rows.append(
            {"judge": judge, "label": label}
            | {"n_reference": truly["unit"].nunique(), "recall": share_right(truly)}
            | {"recall_answered": share_right(read[read["truth"] == place]).value}
            | {"n_answered": said["unit"].nunique(), "precision": share_right(said)}
        )
    check(table, rows, "judge", "label")


def check_accuracy_by(data, table, column):
    rows = [
        {"judge": judge, **data.with_axis(axis), column: name}
        | {"n": calls["unit"].nunique(), "accuracy": share_right(calls)}
        | {"baseline": max(constant_answers(data, calls).values())}
        for axis, judge in product(data.axes, JUDGES)
        for name, calls in answered(data.graded(axis, judge)).groupby(column)
    ]
    check(table, rows, "judge", column, *data.with_axis(""))
    assert table["accuracy"].is_monotonic_increasing


@on("labels", "labels in runs", "scores", "both orders")
def test_category_accuracy(data, table):
    check_accuracy_by(data, table, "category")


@on("labels in runs", "scores")
def test_system_accuracy(data, table):
    check_accuracy_by(data, table, "system")


def held_out(data, axis, one_draw=False):
    """Each person's answer, with the others' as the `truth`. Level answers share the `part`."""
    rows = []
    people = data.people(axis)[data.units["chance"].notna()].clip(upper=2 if one_draw else None)
    for unit, answers in zip(people.index, people.to_numpy(), strict=True):
        answers = answers[~np.isnan(answers)]
        for person, answer in enumerate(answers if len(answers) > 1 else []):
            others = np.delete(answers, person)
            truths = [others.mean()] if data.is_scores else modes(others)
            rows += [(unit, answer, truth, 1 / len(truths)) for truth in truths]
    rows = pd.DataFrame(rows, columns=["unit", "answer", "truth", "part"])
    return rows.join(data.units[["cluster", "chance", "swapped"]], on="unit")


@on("digits by people", "ordered by people", "scores by people", "one order by people")
def test_human_ceiling(data, table):
    rows = []
    for axis in data.axes:
        people, graded = data.people(axis), held_out(data, axis)
        graded["weight"] = graded["part"] / graded["chance"]
        graded["right"] = (graded["answer"] - graded["truth"]).abs() <= data.tolerance
        row = {
            "axis": axis,
            "n_people": len(PEOPLE),
            "n_items": (people.count(axis=1) > 1).sum(),
            "alpha": jackknife(lambda x: alpha(x, data.level), data.cluster, people),
            "accuracy": share_right(graded),
            "agreement": agreement(data, graded),
            "careless": "",
            "note": "",
        }
        if data.design.shape == "grades" and not data.design.ordered:
            ranks = people.map(lambda x: GRADES.index(data.names[int(x)]), na_action="ignore")
            row["alpha_if_ordered"] = alpha(ranks.to_numpy(float), "ordinal")
        if data.level != "nominal":
            row["r"] = against_truth(pearson, as_amounts(data, graded))
        rows.append(row)
    check(table, rows, "axis")


@on("digits by people", "ordered by people", "one order by people")
def test_judge_against_person(data, table):
    axis, rows = data.axes[0], []

    def gap(judged, person):
        """The judge's κ minus the person's."""
        if data.level == "nominal":
            kappa, a, b, more = cohen_kappa, judged, person, [person["swapped"]]
        else:
            kappa, a, b, more = (
                quadratic_kappa,
                as_amounts(data, judged),
                as_amounts(data, person),
                [],
            )
        columns = a["answer"], b["answer"], b["truth"], b["weight"], *more
        return jackknife(
            lambda x, y, *rest: kappa(x, *rest) - kappa(y, *rest), b["cluster"], *columns
        )

    for judge in JUDGES:
        # A unit weighs the same however many rated it. The only draw that `cat` gives is a tie.
        person = weighted(held_out(data, axis, one_draw=data.is_pairs and judge == "cat"))
        judged = person.assign(answer=person["unit"].map(data.panel(axis)[judge]))
        rows.append(
            {"judge": judge, "axis": axis, "n": person["unit"].nunique(), "trails": ""}
            | {"agreement": agreement(data, judged), "person": agreement(data, person)}
            | {
                "difference": gap(judged, person),
                "difference_worst": gap(at_worst(data, judged, "swapped"), person),
            }
        )
    check(table, rows, "judge")


def as_published(data, axis, answers, margin):
    """The procedure of Calderon, Reichart and Dror, item by item. A gap loses."""

    def fit(answer, others):
        if np.isnan(answer):
            return -np.inf
        if data.level == "nominal":
            return np.mean(others == answer)
        if not data.is_scores:
            answer, others = (np.array(GRADES, float)[np.array(x, int)] for x in (answer, others))
        return -np.sqrt(np.mean((others - answer) ** 2))

    people, p_values, advantages = data.people(axis), [], []
    people = people[people.count(axis=1) > 1]
    for person in people:
        rest = people.drop(columns=person)
        judge, human = (
            np.array(
                [
                    [fit(x, rest.loc[unit].dropna().to_numpy()) for x in (answers[unit], own)]
                    for unit, own in people[person].dropna().items()
                ]
            )
            .round(9)
            .T
        )
        lead = 1.0 * (human >= judge) - (judge >= human)
        p_values.append(stats.ttest_1samp(lead, margin, alternative="less").pvalue)
        advantages.append(np.mean(judge >= human))
    won = np.mean(stats.false_discovery_control(p_values, method="by") <= 0.05)
    return {"winning_rate": won, "advantage": np.mean(advantages), "passes": won >= 0.5}


@pytest.mark.parametrize("margin", [0.1, 0.2])
@on("digits by people", "ordered by people", "scores by people", "one order by people")
def test_alt_test(data, margin):
    rows = []
    for axis in data.axes:
        answers, given = data.panel(axis).copy(), data.people(axis)
        given = given[given.count(axis=1) > 1].stack().dropna()
        usual = (
            given.mode()[0] if data.level == "nominal" else given.quantile(interpolation="lower")
        )
        answers["constant (control)"] = usual
        shared = data.with_axis(axis) | {"n_people": 3, "margin": margin}
        rows += [
            shared
            | {"judge": name, "control": name not in JUDGES}
            | as_published(data, axis, answers[name], margin)
            for name in answers
        ]
    table = judgelab.alt_test(data.frame, margin=margin)
    is_shuffled = table["judge"] == "shuffled (control)"
    check(table[~is_shuffled], rows, "judge", *data.with_axis(""))
    assert table[is_shuffled]["control"].all() and is_shuffled.sum() == len(data.axes)
    assert table[is_shuffled]["advantage"].max() < table.query("judge == 'bee'")["advantage"].min()


def test_cut_off():
    rng, item = np.random.default_rng(0), np.arange(200)
    gold = rng.random(200) < 0.7
    scores = {
        x: (0.5 + 0.3 * gold + rng.normal(0, sd, 200)).clip(0, 1).round(3)
        for x, sd in (("a", 0.1), ("b", 0.2))
    }

    def best_cut(score, gold):
        levels = np.unique(score)
        cuts = (levels[1:] + levels[:-1]) / 2
        return max(cuts, key=lambda x: cohen_kappa(1 * (score > x), 1 * gold, np.ones(len(gold))))

    rows, kappas = [], []
    for judge, score in scores.items():
        cuts = np.array([best_cut(score[item % 10 != k], gold[item % 10 != k]) for k in range(10)])
        said = score > cuts[item % 10]
        u = stats.mannwhitneyu(score[gold], score[~gold]).statistic
        rows.append(
            {"judge": judge, "n": 200, "cut": best_cut(score, gold), "high": "1", "note": ""}
            | {"accuracy": rate(said == gold, item), "auc": u / gold.sum() / (~gold).sum()}
        )
        kappas.append(cohen_kappa(1.0 * said, 1.0 * gold, np.ones(200)))
    known = {"item": [f"{i:03}" for i in item], "gold": 1 * gold}
    frame = judgelab.read(
        pd.concat(pd.DataFrame(known | {"judge": x, "score": scores[x]}) for x in scores)
    )
    table, graded = judgelab.cut_off(frame), judgelab.judge_accuracy(frame)
    check(table, rows, "judge")
    assert list(graded["agreement"]) == pytest.approx(kappas)
    pd.testing.assert_frame_equal(graded[["cut", "accuracy"]], table[["cut", "accuracy"]])
