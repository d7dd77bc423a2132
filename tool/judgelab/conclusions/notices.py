"""What a reader must know about the data before any number."""

from judgelab.analyses.core.calls import arm_of, arms_of, units_of
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.words import counted, listed
from judgelab.frame import UNNAMED_SYSTEMS, source_of
from judgestats import FEWEST_CLUSTERS


def notices(evidence: Evidence, advice: bool = True) -> list[str]:
    """Without `advice` they name no option, and leave out the notes on how files were read."""
    study, task, source = evidence.study, evidence.task, source_of(evidence.frame)
    units = units_of(evidence.frame)
    found = [f"{study.provenance.rstrip('.')}."] if study.provenance else []
    n_things = units["thing"].nunique()
    size = counted(n_things, "item")
    if "system" in units:
        size = f"{counted(n_things, 'output')} of {counted(units['system'].nunique(), 'system')}"
    found.append(f"{counted(len(evidence.judges), 'judge')} gave {task.shape} on {size}.")
    if task.has_questions and len(task.axes) > 1:
        found.append(f"The questions {listed(f'“{x}”' for x in task.axes)} are analysed apart.")
    if evidence.n_clusters < n_things:
        so = ", and the intervals generalise to new clusters like these"
        if evidence.n_clusters < FEWEST_CLUSTERS:
            so = f": with fewer than {FEWEST_CLUSTERS}, no interval can be given"
        clusters = counted(evidence.n_clusters, "cluster")
        found.append(f"The items lie in {clusters} (prompts or queries){so}.")
    if len(arms := arms_of(evidence.frame)) > 1:
        found.append(
            f"The data has the arms {listed(arms)}. All but the intake and the ablation use "
            f"{arm_of(evidence.frame)} alone.{' To choose another, give --arm NAME.' * advice}"
        )
    if study.target and task.shape == "scores":
        found.append(f"The target “{study.target}” is not used, since the data has scores.")
    are_digits = all(label.removeprefix("-").isdecimal() for label in task.labels)
    if task.level == "nominal" and len(task.labels) > 2 and are_digits:
        found.append(
            f"The labels are taken as unordered.{' To count near misses, add --ordered.' * advice}"
        )
    if tuple(task.systems) == UNNAMED_SYSTEMS:
        found.append("The data has no slot_a and slot_b, so each slot is taken as one system.")
    if not evidence.are_runs_in_order:
        found.append("The runs' names do not say which came last, so they are numbered by name.")
    if source.n_skipped:
        found.append(f"Skipped as bad, and in no table: {counted(source.n_skipped, 'line')}.")
    return [*found, *source.notes] if advice else found


def left_out(evidence: Evidence) -> list[str]:
    """No gate passes while a judge was left out without the user asking."""
    judges = source_of(evidence.frame).judges_left_out
    return [f"Left out when the files were read: {listed(judges)}."] if judges else []
