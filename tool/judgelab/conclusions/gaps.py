"""Sentences on what was missing, out of scale or repeated."""

from collections.abc import Iterator

from judgelab.analyses.core.notes import LEVEL, MATERIAL
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.words import Finding, counted, listed, named, percent


def on_intake(evidence: Evidence) -> Iterator[Finding]:
    counts = evidence["intake"].groupby("judge", as_index=False).sum(numeric_only=True)
    answer = evidence.shape.removesuffix("s")
    for column, noun, what in (
        ("n_missing", answer, "Missing"),
        ("n_out_of_scale", answer, "Out of scale, and treated as missing"),
        ("n_duplicates", "line", "Repeated, and counted once"),
    ):
        some = counts[counts[column] > 0].sort_values(column, ascending=False, kind="stable")
        if len(some):
            whose = listed(
                f"{n:,} from {named(judge)}"
                for judge, n in zip(some["judge"], some[column], strict=True)
            )
            total = counted(some[column].sum(), noun)
            yield Finding("intake", listed(some["judge"]), f"{what}: {total} ({whose}).")


def on_missing_answers(evidence: Evidence) -> Iterator[Finding]:
    intake = evidence["intake"].groupby("judge")
    off_the_scale, missing = (intake[x].sum().to_dict() for x in ("n_out_of_scale", "n_missing"))
    for row in evidence.rows("missing_answers"):
        # A filter goes by what an item says, so its gaps are never random.
        filtered = row["n_filtered"] > MATERIAL / 2 * row["n_asked"]
        gathers = row["p_holm"] < LEVEL and row["difference"] > MATERIAL
        if not (filtered or gathers or row["share"] > MATERIAL):
            continue
        judge, asked = row["judge"], counted(row["n_asked"], "item")
        sentence = f"{judge} gave no usable answer on {row['n_missing']:,} of {asked}"
        sentence += evidence.on(row["axis"]) if evidence.task.has_questions else ""
        sentence += f". The reasons, with their calls: {row['reasons']}." if row["reasons"] else "."
        kind, step = "missing answers", ""
        if gathers:
            kind = "selective gaps"
            step = "Find out why it fails on those items, and ask them again."
            sentence += (
                f" The gaps are not random: {percent(row['inside'])} where {row['where']}, against "
                f"{percent(row['outside'])} elsewhere."
            )
        if gathers and off_the_scale[judge] > missing[judge]:
            step = "Find out why its answers leave the scale, and mend its prompt or their reading."
        if filtered:
            kind = "content filter"
            sentence = f"A content filter blocked {counted(row['n_filtered'], 'item')}. {sentence}"
            step = "Turn the provider's filter off for this judge, or use another provider."
        alarm = bool(filtered or gathers)
        if alarm:
            sentence += " Figures from the remaining answers alone are biased."
        brief = f"{judge} ({row['n_missing']:,} of {asked})"
        plainly = "fails to answer some kinds of item more than others"
        yield Finding(kind, judge, sentence, step, alarm, brief, row["share"], plainly)
