"""Can these LLM judges be trusted, and what can they measure?

`read` gives the tidy frame. Each table is a function of that frame: `axis_kappa(frame)`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from judgelab.analyses import TABLES
from judgelab.analyses.ablation import ablation, arm_correlations, arm_kappa, list_position
from judgelab.analyses.alt_test import alt_test
from judgelab.analyses.axis_correlations import axis_correlations, halo_screen
from judgelab.analyses.axis_kappa import axis_differences, axis_kappa, kappa_by_bins
from judgelab.analyses.category_disagreement import (
    category_differences,
    category_disagreement,
    consensus_items,
)
from judgelab.analyses.category_scores import category_scores
from judgelab.analyses.confusion import (
    category_accuracy,
    confusion,
    label_accuracy,
    system_accuracy,
)
from judgelab.analyses.core.answers import answers, calls
from judgelab.analyses.core.graded import graded
from judgelab.analyses.corrected_rate import corrected_rate
from judgelab.analyses.covariate_effects import covariate_effects
from judgelab.analyses.cut_off import cut_off
from judgelab.analyses.designs import designs
from judgelab.analyses.disagreements import disagreements
from judgelab.analyses.drift import drift
from judgelab.analyses.human_ceiling import human_ceiling, judge_against_person
from judgelab.analyses.iai_distribution import iai, iai_distribution
from judgelab.analyses.intake import column_roles, intake
from judgelab.analyses.judge_accuracy import judge_accuracy
from judgelab.analyses.judge_differences import judge_differences
from judgelab.analyses.judge_profile import judge_profile
from judgelab.analyses.labels_saved import labels_saved
from judgelab.analyses.length_bias import length_bias
from judgelab.analyses.mde_table import mde_table, power
from judgelab.analyses.missing_answers import missing_answers
from judgelab.analyses.noise_floor import noise_floor, slot_overlap
from judgelab.analyses.option_usage import option_usage
from judgelab.analyses.overall import overall
from judgelab.analyses.panel_agreement import panel_agreement
from judgelab.analyses.panel_worth import panel_worth
from judgelab.analyses.position_split import position_split
from judgelab.analyses.rate_by import rate_by
from judgelab.analyses.self_preference import self_preference
from judgelab.analyses.system_differences import system_differences
from judgelab.analyses.system_scores import judge_rankings, system_scores
from judgelab.analyses.variance_parts import variance_parts
from judgelab.analyses.win_rate import win_rate
from judgelab.conclusions.findings import findings
from judgelab.conclusions.verdict import verdict
from judgelab.errors import InputError, NotApplicable
from judgelab.frame import study_of
from judgelab.publish.summary import summarise
from judgelab.reading import read
from judgelab.study import Study

if TYPE_CHECKING:
    from judgelab.notebook import assert_agrees, read_parameters, save, tables_that_fit
    from judgelab.publish.cases import cases
    from judgelab.publish.queue import queue

# A summary needs none of these, so each is imported from its module when it is first used.
_LATER = {"cases": "publish.cases", "queue": "publish.queue"} | dict.fromkeys(
    ["assert_agrees", "read_parameters", "save", "tables_that_fit"], "notebook"
)

# `help(judgelab)` lists only these.
__all__ = [*TABLES, "verdict", "findings", "cases", "queue", "rate_by", "read", "summarise"]
__all__ += ["assert_agrees", "read_parameters", "save", "study_of", "tables_that_fit"]
__all__ += ["InputError", "NotApplicable", "Study", "answers", "calls", "graded"]


def __dir__() -> list[str]:
    return [*globals(), *_LATER, "plots"]


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("judgelab.plots")
    if name in _LATER:
        return getattr(import_module(f"judgelab.{_LATER[name]}"), name)
    raise AttributeError(f"judgelab has no table or function called {name!r}")
