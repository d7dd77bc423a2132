"""A paper's computed paragraphs. The sentences on results are those of `findings` and `verdict`."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from judgelab.conclusions.notices import notices
from judgelab.conclusions.verdict import heading, outcome
from judgelab.conclusions.words import counted, listed
from judgelab.publish.catalogue import entry_of, parts_of
from judgelab.publish.paper.check import Check, tally
from judgelab.publish.summary import Summary
from judgelab.study import Study

MOST_FINDINGS, MOST_IN_ABSTRACT = 12, 1

Summaries = Mapping[str, Summary]  # a paper's data sets, by shape


def label(study: Study) -> str:
    """The data's provenance as a sentence; empty if none was stated."""
    return f"{study.provenance.rstrip('.')}." if study.provenance else ""


def provenance(summaries: Summaries) -> str:
    labels = {shape: label(summary.study) for shape, summary in summaries.items()}
    if len(set(labels.values())) == 1:
        return labels.popitem()[1]
    return " ".join(f"The {shape}: {text}" for shape, text in labels.items() if text)


def abstract(summaries: Summaries, checked: Check | None) -> list[str]:
    sentences = []
    for summary in summaries.values():
        opening = summary.opening
        question = "" if opening.systems else "Can the judges be trusted? "
        sentences += [_notices(summary)[0], question + opening.headline]
        if len(summaries) == 1:
            alarms = opening.findings.query("alarm")["sentence"]
            sentences += [*opening.details, *alarms.head(MOST_IN_ABSTRACT)]
    if not any(summary.evidence.accuracy for summary in summaries.values()):
        sentences.append("There is no gold, so the judges’ accuracy is unknown.")
    if checked:
        sentences.append(tally(checked))
    return [" ".join(sentences)]


def data(summaries: Summaries) -> list[str]:
    return [" ".join(_described(shape, summary)) for shape, summary in summaries.items()]


def results(summary: Summary, analysis: str) -> list[str]:
    if analysis == "verdict":
        worst = summary.tables["verdict"].drop_duplicates(["scope", "verdict"]).itertuples()
        return [f"{heading(row)}: {outcome(row)}. {row.reason}" for row in worst]
    found = summary.tables["findings"].query("analysis == @analysis")
    by_kind = found.head(MOST_FINDINGS).groupby("kind", sort=False)["sentence"]
    paragraphs = list(by_kind.agg(" ".join))
    if len(found) > MOST_FINDINGS:
        paragraphs.append(f"We leave out {counted(len(found) - MOST_FINDINGS, 'lesser finding')}.")
    return paragraphs


def limits(summaries: Summaries) -> list[str]:
    general = (
        "The results hold for these judges, prompts and items. Items, or the clusters that the "
        "records name, are taken as independent. Each interval for a rate or a coefficient stands "
        "alone, with no allowance for how many there are. One that includes zero does not show "
        "that there is no effect."
    )
    own = {shape: " ".join(_limits(summary)) for shape, summary in summaries.items()}
    return [general, *(f"The {shape}: " * (len(own) > 1) + text for shape, text in own.items())]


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
        task = summary.evidence.task
        scales = dict.fromkeys(map("from {:g} to {:g}".format, task.low, task.high))
        yield f"Scores run {listed(scales, joint='or')}."
    elif study.target:
        what = "share of the label" if shape == "labels" else "failure rate of the system"
        yield f"The target is the {what} “{study.target}”."
    if "judge_accuracy" in summary.tables:
        if summary.tables["judge_accuracy"]["reference"].iloc[0] == "gold":
            yield "The gold, or trusted answer to an item, comes with the records."
        else:
            how = "mean score" if shape == "scores" else "most common answer"
            yield f"The gold, or trusted answer to an item, is the human raters’ {how}."
        if shape == "scores" and "cut_off" not in summary.tables:
            yield f"A score is right if it is within {study.tolerance:.1%} of the scale from that."
    yield from summary.tables["findings"].query("analysis == 'verdict'")["sentence"]


def _limits(summary: Summary) -> Iterator[str]:
    if not summary.evidence.accuracy:
        yield (
            "There is no gold, so these figures measure agreement and not accuracy: judges "
            "can agree and be wrong together, and an outvoted judge can be right."
        )
    elif "weak reference" in summary.tables["findings"]["kind"].array:
        yield "The people behind the gold hardly agree, so it is a weak test of a judge."
    else:
        yield "The gold is taken to be right."
    if summary.evidence.sampling in ("by-label", "unknown", "selected"):
        yield "The labelled items are not known to be a random sample of the rest."
    for name in (name for part in parts_of(summary) for name in part.tables):
        if limit := entry_of(name, summary).limit:
            yield limit.format(study=summary.study)


def _notices(summary: Summary) -> list[str]:
    """The first says what the panel is."""
    return notices(summary.evidence, advice=False)[bool(summary.study.provenance) :]
