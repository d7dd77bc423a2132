"""A paper's computed paragraphs. The sentences on results are those of `findings` and `verdict`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from judgelab.conclusions.threshold import TOO_FEW
from judgelab.conclusions.words import counted, listed
from judgelab.publish.paper.check import Check, tally
from judgelab.publish.summary import Summary
from judgelab.study import Study

MOST_FINDINGS, MOST_IN_ABSTRACT = 12, 2
# For each scope of the verdict: how its sentence opens, and what its rows are.
SCOPES = {
    "reference": ("Against the gold", "judges"),
    "axis": ("Between the judges", "axes"),
    "panel": ("Between the judges", "questions"),
    "if ordered": ("If the labels have an order", "comparisons"),
    "judge": ("Set against itself", "judges"),
    "category": ("Within a category", "categories"),
}


Summaries = Mapping[str, Summary]  # a paper's data sets, by shape


def label(study: Study) -> str:
    """The data's provenance as a sentence; empty if none was stated."""
    return f"{study.provenance.rstrip('.')}." if study.provenance else ""


def provenance(summaries: Summaries) -> str:
    labels = {shape: label(summary.study) for shape, summary in summaries.items()}
    if len(set(labels.values())) == 1:
        return labels.popitem()[1]
    return " ".join(f"The {shape}: {text}" for shape, text in labels.items() if text)


def with_open_verdicts(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Too few items is only one of the reasons for an open verdict."""
    return verdicts.replace({"verdict": {TOO_FEW: "cannot tell"}})


def abstract(summaries: Summaries, checked: Check | None) -> list[str]:
    sentences = []
    for summary in summaries.values():
        sentences.append(_notices(summary)[0])
        if "verdict" in summary.tables:
            main = summary.tables["verdict"].query("scope in ('reference', 'axis', 'panel')")
            sentences += [_verdicts(rows) for _, rows in main.groupby("scope", sort=False)]
        if summary.opening.systems:
            sentences.append(summary.opening.headline)
        alarms = summary.tables["findings"].query("alarm")["sentence"]
        sentences.extend(alarms.head(MOST_IN_ABSTRACT if len(summaries) == 1 else 1))
    if not any("judge_accuracy" in summary.tables for summary in summaries.values()):
        sentences.append("There is no gold, so the judges’ accuracy is unknown.")
    if checked:
        sentences.append(tally(checked))
    return [" ".join(sentences)]


def data(summaries: Summaries) -> list[str]:
    return [" ".join(_described(shape, summary)) for shape, summary in summaries.items()]


def results(summary: Summary, analysis: str) -> list[str]:
    if analysis == "verdict":
        scopes = summary.tables["verdict"].groupby("scope", sort=False)
        return [f"{_verdicts(rows)} {_worst(rows)}" for _, rows in scopes]
    found = summary.tables["findings"].query("analysis == @analysis")
    by_kind = found.head(MOST_FINDINGS).groupby("kind", sort=False)["sentence"]
    paragraphs = list(by_kind.agg(" ".join))
    if len(found) > MOST_FINDINGS:
        paragraphs.append(f"We leave out {counted(len(found) - MOST_FINDINGS, 'lesser finding')}.")
    return paragraphs


def limits(summaries: Summaries) -> list[str]:
    general = (
        "The results hold for these judges, prompts and items. Each interval for a rate or a "
        "coefficient stands alone, with no allowance for how many there are. One that includes "
        "zero does not show that there is no effect."
    )
    by_shape = {shape: list(_limits(summary)) for shape, summary in summaries.items()}
    first, *others = by_shape.values()
    shared = [limit for limit in first if all(limit in own for own in others)]
    paragraphs = [general, " ".join(shared)]
    for shape, own in by_shape.items():
        if rest := [limit for limit in own if limit not in shared]:
            paragraphs.append(" ".join([f"Further limits hold for the {shape}.", *rest]))
    return paragraphs


def _described(shape: str, summary: Summary) -> Iterator[str]:
    study, intake = summary.study, summary.tables["intake"]
    files = listed(Path(file).name for file in summary.source.files)
    people = "" if (intake["role"] == "panel").all() else ", the human raters’ among them"
    yield f"The records in {files} hold {counted(intake['n_judgments'].sum(), 'judgment')}{people}."
    if study.provenance:
        yield f"They are labelled “{study.provenance.rstrip('.')}”."
    yield from _notices(summary)
    panel = intake.loc[intake["role"] == "panel", "judge"].unique()
    yield f"The {'judge is' if len(panel) == 1 else 'judges are'} {listed(panel, 12)}."
    if shape == "scores":
        low, high = study.scale or (0, 1)
        yield f"Scores run from {low:g} to {high:g}."
    elif study.target:
        what = "share of the label" if shape == "labels" else "failure rate of the system"
        yield f"The target is the {what} “{study.target}”."
    if "judge_accuracy" in summary.tables:
        if summary.tables["judge_accuracy"]["reference"].iloc[0] == "gold":
            yield "The gold, or trusted answer to an item, comes with the records."
        else:
            how = "mean score" if shape == "scores" else "most common answer"
            yield f"The gold, or trusted answer to an item, is the human raters’ {how}."
        if shape == "scores":
            yield f"A score is right if it is within {study.tolerance * (high - low):g} of that."
    yield from summary.tables["findings"].query("analysis == 'verdict'")["sentence"]


def _verdicts(rows: pd.DataFrame) -> str:
    """The verdicts of one scope, as in: Between the judges, the verdict is “consistent” for D."""
    rows = with_open_verdicts(rows)
    opening, plural = SCOPES[rows["scope"].iloc[0]]
    if len(rows) == 1 and rows["scope"].iloc[0] in ("axis", "panel"):
        return f"{opening}, the verdict is “{rows['verdict'].iloc[0]}”."
    if rows["verdict"].nunique() == 1 and rows["name"].nunique() > 2:
        whom = f"all {rows['name'].nunique():,} {plural}"
        if rows["name"].duplicated().any():
            whom += ", on every axis"
        return f"{opening}, the verdict is “{rows['verdict'].iloc[0]}” for {whom}."
    clauses = [
        f"“{verdict}” for {listed(own)}"
        for verdict, own in _names(rows).groupby(rows["verdict"], sort=False)
    ]
    return f"{opening}, the verdict is {'; '.join(clauses)}."


def _worst(rows: pd.DataFrame) -> str:
    reason = str(rows["reason"].iloc[0])
    if len(rows) == 1:
        return reason
    return f"For {_names(rows).iloc[0]}, {reason[0].lower()}{reason[1:]}"


def _names(rows: pd.DataFrame) -> pd.Series:
    names, axes = (
        column.map(lambda name: f"“{name}”" if " " in name else name)
        for column in (rows["name"], rows["axis"].fillna(rows["name"]))
    )
    return names.where(axes == names, names + " on " + axes)


def _limits(summary: Summary) -> Iterator[str]:
    tables = {name: table for name, table in summary.tables.items() if not table.empty}
    study, kinds = summary.study, set(summary.tables["findings"]["kind"])
    if "judge_accuracy" not in tables:
        yield (
            "There is no gold, so these figures measure agreement and not accuracy: judges "
            "can agree and be wrong together, and an outvoted judge can be right."
        )
    elif "weak reference" in kinds:
        yield "The people behind the gold hardly agree, so it is a weak test of a judge."
    else:
        yield "The gold is taken to be right."
    if summary.evidence.sampling in ("by-label", "unknown", "selected"):
        yield "The labelled items are not known to be a random sample of the rest."
    if not summary.evidence.is_clustered:
        yield "Items are taken as independent: if some share a prompt, intervals are too narrow."
    if "missing_answers" in tables:
        yield (
            "Agreement between judges leaves out missing answers, which is fair only if they go "
            "missing at random."
        )
    if "run" not in summary.evidence.frame:
        yield "No call was repeated, so how much the answers vary between runs is unknown."
    if "position_split" in tables and "swap_consistency" not in tables["position_split"]:
        yield "Each pair was shown in one order, so no verdict is known to survive a swap."
    if "axis_correlations" in tables and "ablation" not in tables:
        yield (
            f"An |r| above {study.correlation_flag:g} is a flag and not a test. Axes may really "
            "overlap, and these records do not compare one call with a call per axis, which is "
            "what would show a halo."
        )
    if "system_scores" in tables and not tables["system_scores"]["corrected"].all():
        yield "A system’s score that no gold corrects shares whatever bias the panel has."
    if "iai_distribution" in tables:
        yield "The ambiguity index compares only between panels with the same number of judges."
    if "verdict" in tables:
        yield f"The verdicts rest on a chosen bar of {study.min_alpha:g} for κ and α."
    if "judge_against_person" in tables:
        yield f"A judge may be up to a chosen margin of {study.margin:g} behind a person."


def _notices(summary: Summary) -> list[str]:
    """The first says what the panel is. A paper's reader has no use for advice on options."""
    notices = [notice for notice in summary.notices if notice != label(summary.study)]
    sentences = re.split(r"(?<=\.) ", " ".join(notices))
    return [sentence for sentence in sentences if not re.search(" --[a-z]", sentence)]
