"""Arrays in, numbers out: no files, no pandas, no plotting. NaN means undefined."""

from judgelab.metrics.agreement import (
    fleiss_kappa,
    gwet_ac1,
    interval_alpha,
    mid_ranks,
    nominal_alpha,
    ordinal_alpha,
    raw_agreement,
)
from judgelab.metrics.arrays import Array, mean_of_known, ratio
from judgelab.metrics.correlation import halo, pearson, stratified_difference
from judgelab.metrics.intervals import (
    Estimate,
    difference,
    jackknife,
    mean_difference,
    paired_difference,
    rate,
    share,
)
from judgelab.metrics.ratings import UNMATCHED, Ratings
from judgelab.metrics.sample import FEWEST_CLUSTERS, TOO_FEW_CLUSTERS, Sample, design_effect
from judgelab.metrics.sample_size import growth_to_settle, items_needed, mde_2se, mde_80, power
from judgelab.metrics.significance import exact_mcnemar_p, holm, p_from_interval, sign_flip_p
from judgelab.metrics.spread import iai, iai_ceiling, icc, mean_iai, offset_iai, without_offsets
from judgelab.metrics.two_judges import cohen_kappa, kappa_of_items, paired_kappa, weighted_kappa
