"""Tidy frame in, table out. `ANALYSES` is the one list of what there is."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from judgelab.analyses import (
    ablation,
    alt_test,
    axis_correlations,
    axis_kappa,
    category_disagreement,
    category_scores,
    confusion,
    corrected_rate,
    covariate_effects,
    cut_off,
    designs,
    disagreements,
    drift,
    human_ceiling,
    iai_distribution,
    intake,
    judge_accuracy,
    judge_differences,
    judge_profile,
    labels_saved,
    length_bias,
    mde_table,
    missing_answers,
    noise_floor,
    option_usage,
    overall,
    panel_agreement,
    panel_worth,
    position_split,
    self_preference,
    system_differences,
    system_scores,
    variance_parts,
    win_rate,
)

TableFunction = Callable[..., pd.DataFrame]


@dataclass(frozen=True)
class Analysis:
    notebook: str
    title: str
    tables: tuple[TableFunction, ...]
    item_tables: tuple[TableFunction, ...] = ()  # a row per item, so not in `summary`

    @property
    def name(self) -> str:
        return self.notebook.partition("_")[2]


ANALYSES = (
    Analysis(
        "01_category_disagreement",
        "Disagreement by category",
        (category_disagreement.category_disagreement, category_disagreement.category_differences),
        (category_disagreement.consensus_items,),
    ),
    Analysis(
        "02_axis_kappa",
        "Agreement beyond chance",
        (axis_kappa.axis_kappa, axis_kappa.axis_differences, axis_kappa.kappa_by_bins),
    ),
    Analysis(
        "03_axis_correlations",
        "Correlation between axes",
        (axis_correlations.axis_correlations, axis_correlations.halo_screen),
    ),
    Analysis(
        "04_iai_distribution",
        "Ambiguity of items",
        (iai_distribution.iai_distribution,),
        (iai_distribution.iai,),
    ),
    Analysis("05_noise_floor", "The noise floor", (noise_floor.noise_floor,)),
    Analysis(
        "06_position_split",
        "Slots and options",
        (
            position_split.position_split,
            option_usage.option_usage,
            win_rate.win_rate,
            noise_floor.slot_overlap,
        ),
    ),
    Analysis(
        "07_mde_table",
        "What the sample can see",
        (mde_table.mde_table, mde_table.power, covariate_effects.covariate_effects),
    ),
    Analysis(
        "08_judge_profile",
        "Judge by judge",
        (judge_profile.judge_profile,),
        (disagreements.disagreements,),
    ),
    Analysis(
        "09_judge_accuracy",
        "Is the judge right?",
        (
            judge_accuracy.judge_accuracy,
            confusion.confusion,
            confusion.label_accuracy,
            confusion.category_accuracy,
            confusion.system_accuracy,
            human_ceiling.human_ceiling,
            human_ceiling.judge_against_person,
            alt_test.alt_test,
            cut_off.cut_off,
            missing_answers.missing_answers,
            corrected_rate.corrected_rate,
        ),
    ),
    Analysis(
        "10_ablation",
        "One call or one per axis",
        (ablation.ablation, ablation.arm_kappa, ablation.arm_correlations, ablation.list_position),
    ),
    Analysis(
        "11_verdict",
        "The verdict",
        (intake.column_roles, intake.intake, panel_agreement.panel_agreement),
    ),
    Analysis(
        "13_system_scores",
        "Which system is better?",
        (
            system_scores.system_scores,
            system_differences.system_differences,
            category_scores.category_scores,
            system_scores.judge_rankings,
            overall.overall,
        ),
    ),
    Analysis(
        "14_judge_differences",
        "Versions and drift",
        (judge_differences.judge_differences, drift.drift),
    ),
    Analysis(
        "15_length_bias",
        "Biases, given the truth",
        (length_bias.length_bias, self_preference.self_preference, panel_worth.panel_worth),
    ),
    Analysis(
        "16_designs",
        "What to buy next",
        (variance_parts.variance_parts, designs.designs, labels_saved.labels_saved),
    ),
)

TABLES = {table.__name__: table for one in ANALYSES for table in one.tables + one.item_tables}
