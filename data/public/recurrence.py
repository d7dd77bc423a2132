"""Which of the two studies' findings recur with real judges, in the sets that fetch.py wrote."""

import argparse
import sys
from pathlib import Path

import pandas as pd

import judgelab
from judgelab.frame import names_under, study_of

Row = dict[str, str | float]


def row(finding: str, cases: str, shown: pd.Series, statistic: str, values: pd.Series) -> Row:
    """`shown` says for each case whether the finding holds in it."""
    digits = 0 if pd.api.types.is_integer_dtype(values) else 2
    return {
        "finding": finding,
        "cases": cases,
        "n_shown": shown.sum(),
        "n_cases": len(shown),
        "statistic": statistic,
        "least": f"{values.min():.{digits}f}",
        "most": f"{values.max():.{digits}f}",
    }


def mostly_chance(cases: str, table: pd.DataFrame) -> Row:
    raw, kappa = table["raw_agreement"], table["kappa"]
    chance = (raw - kappa) / (1 - kappa)
    # On two even options chance gives half of even perfect agreement, so κ must be low as well.
    shown = (chance > raw / 2) & (table["kappa_high"] < 0.5)
    return row("agreement is mostly chance", cases, shown, "κ", kappa)


def slot_bias(cases: str, frame: pd.DataFrame) -> Row:
    table = judgelab.position_split(frame)
    shown = (table["a_share_low"] > 0.5) | (table["a_share_high"] < 0.5)
    return row("slot bias", cases, shown, "share of A", table["a_share"])


def option_never_chosen(cases: str, frame: pd.DataFrame, offered: list[str]) -> Row:
    usage = judgelab.option_usage(frame)
    counts = usage.pivot(index="judge", columns="option", values="count")
    rarest = counts[offered].min(axis="columns").astype(int)
    return row("an option is never chosen", cases, rarest == 0, "rarest option's count", rarest)


def axes_correlate(cases: str, frame: pd.DataFrame) -> Row:
    table = judgelab.axis_correlations(frame)
    return row("axes correlate above 0.6", cases, table["r_low"] > 0.6, "r", table["r"])


def within_systems(frame: pd.DataFrame) -> pd.DataFrame:
    """The scores less each system's mean, since a good writer is good on every axis."""
    axes = [f"score.{axis}" for axis in names_under(frame, "score")]
    means = frame.groupby("system", observed=True)[axes].transform("mean")
    low, high = study_of(frame).scale
    # Halved and moved to the middle of the scale, they stay on it and correlate just the same.
    return frame.assign(**((frame[axes] - means) / 2 + (low + high) / 2))


def recurrence(folder: Path) -> pd.DataFrame:
    hanna, llmbar, trec = (
        judgelab.read(folder / name / "judgments.jsonl")
        for name in ("hanna", "llmbar", "llmjudge-trec")
    )
    models, people = hanna[~hanna["human"]], hanna[hanna["human"]]
    one_order = llmbar[llmbar["slot_a"] == "output_1"]  # as in Study 2
    rows = [
        mostly_chance("llmbar: pairs of judges, one order", judgelab.noise_floor(one_order)),
        mostly_chance("llmjudge-trec: pairs of judges", judgelab.noise_floor(trec)),
        mostly_chance("hanna: axes, models", judgelab.axis_kappa(models)),
        mostly_chance("hanna: axes, people", judgelab.axis_kappa(people)),
        slot_bias("llmbar: judges", llmbar),
        option_never_chosen("llmbar: judges", llmbar, ["A", "B"]),
        option_never_chosen("llmjudge-trec: judges", trec, list(study_of(trec).labels)),
        axes_correlate("hanna: pairs of axes, models", models),
        axes_correlate("the same, within each writer", within_systems(models)),
        axes_correlate("hanna: pairs of axes, people", people),
        axes_correlate("the same, within each writer", within_systems(people)),
    ]
    return pd.DataFrame(rows)


def as_markdown(found: pd.DataFrame) -> str:
    table = found[["finding", "cases"]].copy()
    table["recurs"] = found["n_shown"].gt(0).map({True: "yes", False: "no"})
    table["in"] = found["n_shown"].astype(str) + " of " + found["n_cases"].astype(str)
    span = found["least"] + " to " + found["most"]
    table["range over the cases"] = found["statistic"] + " " + span
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what fetch.py got as --out")
    parser.add_argument("--csv", type=Path, help="also write the figures here, for the paper")
    options = parser.parse_args()
    folder = options.folder
    try:
        found = recurrence(folder)
    except judgelab.InputError as error:
        print(f"{error}\nRun data/public/fetch.py --out {folder} first.", file=sys.stderr)
        return 2
    if options.csv:
        found.to_csv(options.csv, index=False, lineterminator="\n")
    text = as_markdown(found)
    (folder / "recurrence.md").write_text(text, encoding="utf-8")
    sys.stdout.reconfigure(errors="backslashreplace")  # not every console has κ
    print(f"\n{text}\nWritten to {folder / 'recurrence.md'}. data/public/README.md explains it.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
