"""What a reader must know about the data before any number."""

from judgelab.analyses.core.rows import arms_of
from judgelab.conclusions.evidence import Evidence
from judgelab.conclusions.words import counted, listed
from judgelab.frame import UNNAMED_SYSTEMS, source_of
from judgelab.metrics import FEWEST_CLUSTERS


def notices(evidence: Evidence) -> list[str]:
    study, source = evidence.study, source_of(evidence.frame)
    panels = [question.panel for question in evidence.questions]
    panel = max(panels, key=lambda one: one.n_items)
    judges = len({judge for one in panels for judge in one.judges})
    found = [f"{study.provenance.rstrip('.')}."] if study.provenance else []
    size = counted(panel.n_items, "output" if "system" in panel.calls else "item")
    if "system" in panel.calls:
        size += f" of {counted(panel.calls['system'].nunique(), 'system')}"
    found.append(f"{counted(judges, 'judge')} gave {panel.shape} on {size}.")
    if len(panels) > 1:
        found.append(
            f"The questions {listed(f'“{one.question}”' for one in panels)} are analysed apart."
        )
    if panel.sample.clustered:
        clusters = f"The items lie in {counted(panel.n_clusters, 'cluster')} (prompts or queries)"
        if panel.n_clusters < FEWEST_CLUSTERS:
            found.append(
                f"{clusters}: with fewer than {FEWEST_CLUSTERS}, no interval can be given."
            )
        else:
            found.append(f"{clusters}, and the intervals generalise to new clusters like these.")
    if len(arms := arms_of(panel.frame)) > 1:
        found.append(
            f"The data has the arms {listed(arms)}. All but the intake and the ablation use "
            f"{panel.arm} alone. To choose another, give --arm NAME."
        )
    if study.target and panel.shape == "scores":
        found.append(f"The target “{study.target}” is not used, since the data has scores.")
    if panel.possible_order is not None and all(
        label.lstrip("-").isdigit() for label in panel.labels
    ):
        found.append("The labels are taken as unordered. To count near misses, add --ordered.")
    if panel.shape == "verdicts" and tuple(panel.pairs.systems) == UNNAMED_SYSTEMS:
        found.append("The data has no slot_a and slot_b, so each slot is taken as one system.")
    if source.n_skipped:
        found.append(f"Skipped as bad, and in no table: {counted(source.n_skipped, 'line')}.")
    return [*found, *source.notes]
