"""What the tables share. Start with `answers.py`: each table is a function of that frame."""

from judgelab.analyses.core.absent import judges_due, with_absent_calls
from judgelab.analyses.core.answers import (
    answers_of,
    by_judge,
    compared,
    compared_by_slot,
    flags_of,
    in_one_order,
    judges_per_axis,
    need_panel,
    of_panels,
)
from judgelab.analyses.core.calls import (
    arm_of,
    arms_of,
    calls_of,
    clusters_of,
    is_reference,
    units_of,
)
from judgelab.analyses.core.gold import gold_of, gold_values, two_valued
from judgelab.analyses.core.gold_sample import RANDOM, gold_by_axis, need_gold, weights_of
from judgelab.analyses.core.groups import (
    as_text,
    codes,
    commonest,
    first_rows,
    grouped,
    mean_by,
    numbered,
    sum_by,
    with_columns,
)
from judgelab.analyses.core.notes import LEVEL, MATERIAL, TOO_FEW_CLUSTERS, first_that_holds, raised
from judgelab.analyses.core.ratings import (
    Ratings,
    bin_of,
    is_fine_grained,
    labels_of,
    ratings_from,
    ratings_of,
    units_by_axis,
)
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import FIRST, INCONSISTENT, SECOND, Task, find, swap, task_of
