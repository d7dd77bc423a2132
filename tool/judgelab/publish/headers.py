"""The words that a reader sees above each column of a table."""

from collections.abc import Iterable
from itertools import takewhile

# Columns that say what a row is about.
ROW_NAMES = {
    *("judge", "judge_a", "judge_b", "axis", "axis_a", "axis_b", "system", "system_a", "system_b"),
    *("category", "category_a", "category_b", "item", "arm", "run_a", "run_b", "scope", "name"),
    *("option", "opponent", "covariate", "slot", "design", "label", "position"),
    *("subject", "bins", "group", "quantity", "reference", "answer"),
}
PAIRS = {
    "judge": "Judges",
    "axis": "Axes",
    "system": "Systems",
    "category": "Categories",
    "run": "Runs",
}

# Any other column's name is its own header, with spaces for underscores.
WORDS = {
    "a_share": "Share of picks for slot A",
    "ac1": "Gwet’s AC1",
    "accuracy_a": "Accuracy of the first",
    "accuracy_b": "Accuracy of the second",
    "agreement": "Agreement beyond chance",
    "alpha": "α",
    "alpha_difference": "Difference in α",
    "attenuation": "Share that survives judge error",
    "balanced_a_share": "Share for A, with each order weighed alike",
    "baseline": "Best constant answer",
    "best_accuracy": "Its accuracy",
    "both": "Flagged by both",
    "chance_to_settle": "Chance that this settles it",
    "ceiling": "Most possible",
    "chance_overlap": "Overlap by chance",
    "chance_pairwise_rate": "Pairs that differ by chance",
    "chance_rate": "Split rate by chance",
    "decisive_consistency": "Survives the swap, where a winner is named",
    "either": "Flagged by either",
    "error_correlation": "Correlation of errors",
    "expected_both": "Both, by chance",
    "expected_both_within_slot": "Both, by chance within slot",
    "fail_in_a": "Fails in slot A",
    "fail_in_b": "Fails in slot B",
    "flagged_a": "Flagged by the first",
    "flagged_b": "Flagged by the second",
    "floor": "Noise floor",
    "iai": "IAI",
    "icc": "ICC",
    "in_reference": "Effect in the gold",
    "inside": "Unanswered there",
    "judges_difference": "Judges’ difference",
    "judges_rate": "Judges’ rate",
    "judges_score": "Judges’ score",
    "kappa": "κ",
    "kappa_difference": "Difference in κ",
    "kappa_within_slot": "κ within slot",
    "max": "Highest",
    "mde_2se": "Two standard errors",
    "mde_80": "Found 4 times in 5",
    "mean_abs_error": "Mean distance",
    "n_more_labels": "More items to label",
    "n_more_prompts": "New prompts",
    "n": "Items",
    "n_a": "Picks of slot A",
    "n_above": "Items above the gate",
    "n_answered": "Given by the judge",
    "n_b": "Picks of slot B",
    "n_gained": "Only the first right",
    "n_group": "Items in the group",
    "n_incomplete": "Incomplete items",
    "n_labelled": "Labelled items",
    "n_lost": "Only the second right",
    "n_needed": "Items needed",
    "n_needed_with_error": "Items needed, with judge error",
    "n_paired": "Items with two answers",
    "n_pairs": "Asked in both orders",
    "n_per_group": "Items per group",
    "n_reference": "In the gold",
    "n_repeated": "Repeated items",
    "n_right_both": "Right in both orders",
    "n_right_first_order": "Right in one order",
    "n_right_swapped": "Right in the other",
    "n_scored": "Times scored",
    "n_second": "Times second",
    "n_shared": "Shared prompts",
    "n_split": "Split items",
    "n_unpaired": "Asked in one order",
    "n_versus": "Items in the other",
    "neither": "Flagged by neither",
    "of_interest": "Size of interest",
    "offset_part": "From offsets",
    "only_a": "First only",
    "only_b": "Second only",
    "outside": "Unanswered elsewhere",
    "p": "Rate",
    "p_holm": "Adjusted p-value",
    "p_value": "p-value",
    "pairwise_difference": "Difference in pairs that differ",
    "pairwise_rate": "Pairs that differ",
    "person": "A person’s",
    "power_with_error": "Power, with judge error",
    "r": "Correlation",
    "r_across": "Correlation across judges",
    "r_combined": "Correlation in one call",
    "r_isolated": "Correlation in separate calls",
    "r_within": "Correlation within a judge",
    "reference": "Gold",
    "rest_part": "From the items",
    "self_agreement": "Agreement with itself",
    "self_alpha": "α with itself",
    "slot_a": "Slot A",
    "slot_b": "Slot B",
    "swap_consistency": "Survives the swap",
    "vote_accuracy": "Accuracy of the vote",
    "where": "Gaps gather where",
    "with_panel": "Agreement with the others",
}


def leading_names(columns: Iterable[str]) -> list[str]:
    """The first columns, as far as they say what a row is about."""
    return list(takewhile(ROW_NAMES.__contains__, columns))


def header(column: str) -> str:
    """A column's header. What follows a dot is the user's name for something, and stays as it is.

    >>> [header(name) for name in ("with_panel", "n_out_of_scale", "answer.gpt_4")]
    ['Agreement with the others', 'Out of scale', 'Answer: gpt_4']
    """
    name, _, own = column.partition(".")
    words = name.removeprefix("n_").replace("_", " ")
    words = WORDS.get(name, words[:1].upper() + words[1:])
    return f"{words}: {own}" if own else words


def row_header(columns: list[str]) -> str:
    """One header for the columns that name a row.

    >>> row_header(["judge_a", "judge_b", "slot"])
    'Judges · Slot'
    """
    words = []
    for column in columns:
        stem, _, side = column.rpartition("_")
        words.append(PAIRS[stem] if stem in PAIRS and side in ("a", "b") else header(column))
    return " · ".join(dict.fromkeys(words))
