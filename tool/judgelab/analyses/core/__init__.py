"""What the tables share. Start with `answers.py`: each table is a function of that frame."""

from judgelab.analyses.core.absent import (
    judges_due,
    may_lack_calls,
    n_due_from_all,
    teams,
    with_absent_calls,
)
from judgelab.analyses.core.against_gold import (
    agreement,
    best_constant,
    coded,
    coded_labels,
    cohen_kappa,
    share_of,
    target_kappa,
    varies,
)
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
from judgelab.analyses.core.axes import axis_pairs, by_thing, side_by_side, things_of
from judgelab.analyses.core.calls import (
    arm_of,
    arms_of,
    axis_places,
    calls_of,
    clusters_of,
    is_reference,
    units_of,
)
from judgelab.analyses.core.cuts import cuts_of, is_above_the_cut, scores_to_cut, with_scores_cut
from judgelab.analyses.core.gold import gold_of, gold_values, two_valued
from judgelab.analyses.core.gold_sample import RANDOM, gold_by_axis, need_gold, weights_of
from judgelab.analyses.core.graded import (
    adjusted,
    against,
    answered_of,
    asked_of,
    category_of,
    count_items,
    draws_are_one,
    graded_judges,
    graded_of,
    is_cut,
    is_longer,
    is_right,
    rated,
    sample_of,
    tolerance_of,
    weighed,
)
from judgelab.analyses.core.groups import (
    as_text,
    codes,
    commonest,
    grouped,
    mean_by,
    numbered,
    sum_by,
    with_columns,
)
from judgelab.analyses.core.judge_pairs import cross_tables, sample_of_cells
from judgelab.analyses.core.many_pairs import halo_of_pairs, pearson_of_pairs
from judgelab.analyses.core.notes import LEVEL, MATERIAL, TOO_FEW_CLUSTERS, first_that_holds, raised
from judgelab.analyses.core.people import (
    all_ratings,
    as_one_draw,
    careful_ratings,
    consensus_of_others,
)
from judgelab.analyses.core.ratings import (
    TRIAL_BINS,
    Ratings,
    bin_of,
    binned,
    is_fine_grained,
    labels_of,
    ratings_from,
    ratings_of,
    units_by_axis,
)
from judgelab.analyses.core.shared import shared, with_settings
from judgelab.analyses.core.task import FIRST, INCONSISTENT, SECOND, Task, find, swap, task_of
from judgestats.arrays import first_rows
