"""Statistics for judges: arrays in, an `Estimate` out. It needs only NumPy and SciPy.

>>> import judgestats
>>> judgestats.fleiss_kappa([[0, 0, 0], [1, 1, 1], [0, 0, 1], [1, 1, 1]] * 10)
0.657 (95% interval 0.459 to 0.824)

Each statistic is its textbook formula, as a function of sums over items. To check one, read it and
then `jackknife.py`, which gives every standard error.

    estimate.py      the value, and its interval, p-value, difference and sample size
    jackknife.py     leaving out each cluster in turn
    sample.py        which rows share a cluster, and which group each belongs to
    items.py         a panel's answers, as a table or flat
    sets.py          sums within sets of entries
    means.py         rates, means and their differences
    agreement.py     a panel's raw agreement, Fleiss' κ, Gwet's AC1 and Krippendorff's α
    two_judges.py    Cohen's κ and weighted κ
    spread.py        the IAI, judges' offsets and the ICC
    variance.py      the parts of an answer's variance: item, judge, order and run
    correlation.py   Pearson's r and the halo screen
    significance.py  McNemar's tests and Holm's correction
    sample_size.py   power, and the smallest detectable effect

For comparing systems, with a sample of gold:

    corrected.py      the corrected mean, and Rogan and Gladen's correction
    prediction.py     the guess at the gold that narrows it
    bradley_terry.py  strengths from votes between pairs
    scores.py         the intervals of both, and of their differences
    ranks.py          ranks, and how far each could be from the truth
    limits.py         the largest loss that a sample leaves possible
    draws.py          drawing items to label
"""

from judgestats.agreement import (
    disagreement,
    fleiss_kappa,
    gwet_ac1,
    interval_alpha,
    mid_ranks,
    nominal_alpha,
    ordinal_alpha,
    raw_agreement,
)
from judgestats.arrays import Array, numbered, ratio
from judgestats.bradley_terry import Strengths, Votes, bradley_terry
from judgestats.corrected import corrected_mean, rogan_gladen
from judgestats.correlation import halo, pearson
from judgestats.draws import chances_in_proportion, overall_chance, systematic_sample
from judgestats.estimate import Z_80, Estimate, Z
from judgestats.jackknife import jackknife, typical
from judgestats.limits import RULE_OF_THREE, upper_limit
from judgestats.means import (
    mean,
    mean_difference,
    paired_difference,
    rate,
    share,
    stratified_difference,
)
from judgestats.prediction import predict
from judgestats.ranks import ranks
from judgestats.sample import FEWEST_CLUSTERS, Sample
from judgestats.sample_size import growth_to_settle, items_needed, mde_2se, mde_80, power
from judgestats.scores import Scores
from judgestats.sets import Sets, mean_by
from judgestats.significance import exact_mcnemar_p, fisher_exact_p, holm, looks_paid, sign_flip_p
from judgestats.spread import iai, iai_ceiling, iai_ends, icc, judge_offsets, mean_iai, offset_iai
from judgestats.two_judges import (
    chance_agreement,
    cohen_kappa,
    kappa_of_items,
    paired_kappa,
    weighted_kappa,
)
from judgestats.variance import VarianceParts, variance_parts
