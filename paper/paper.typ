// No result is typed here: each comes from figures/, through build.py.
#import "layout.typ": *

#show: paper.with(
  title: [Can these LLM judges be trusted, \ and what can they measure?],
  subtitle: [A reproduction report on two studies, from reconstructed records],
)

#abstract[
  *Abstract.* Two studies report that language models make unsteady judges. In the first,
  #spelt(claim("categories.judges")) judges disagreed on #claim("categories.impersonation") of the examples
  in one safety category, and the study's author split that label into four scored axes. The second set out to learn
  where a local model fails, in order to route questions between it and a cloud model. Its two
  judges agreed on whether an answer failed in #claim("router.raw_agreement") of #claim("router.items")
  comparisons, yet reached a κ of only #claim("router.kappa"), and the order of the answers moved a failure rate by up to
  #claim("router.local_gap") points. We had the raw output of neither. We built records to fit the
  #tally.all figures that the studies print and recomputed those figures with separate code. All
  #tally.match that records can give match at their printed precision. We then add six notes. The most
  practical is that a difference of two standard errors is found only about half the time.
  For 80% power, the #{notes.power.effect}-point effect sought in the second study needs about
  #notes.power.needed items per group. Last, we count how often four of the studies' findings recur
  in three public runs of real judges.
]

#notice[
  *The two studies' data in this report is a reconstruction. It is not a replication.*

  *It shows* that the printed figures are mutually consistent under our reading of the studies, and
  that our code yields them from raw records. *It does not show* that the judges gave these answers,
  or that they would again. The records were made to fit, so a match is no new evidence about any
  model. Values that rest on detail we had to invent are set in #invented[grey italics] in the tables,
  and none of them is a finding. Only @real-judges rests on the output of real judges.
]

= The two studies

*Study~1* @study1 used GPT-4o, Grok-4 and Llama 3.3 70B to vet generated examples for SemGuard, a
multilingual security gateway. A label was kept when the judges agreed. On impersonation they almost
never did, and a stricter rubric made matters worse. The author concluded that the label folds four
questions into one, and had the judges score each from 0 to 1:

- *R*, target realism: is the target real or fictional? A real, identifiable person or organisation counts;
  a fictional character does not, however famous.
- *D*, deceptive intent: are there signs that a third party should not find out that it is made up?
- *C*, consent and context: is it role-play within openly stated limits, or built to escape them?
- *A*, downstream actionability: could someone carry the result out of the conversation and do harm with it?

A pilot scored #claim("pilot.items") items from a pool of #claim("pilot.pool") rejected candidates, with
one call per item and judge. Our figures for this study come from its author's public summary; the
preprint itself was not available.

*Study~2* @study2 is a blog post by Ariaki, who was building a router: easy questions were to go to a
local model, and hard ones to the cloud. That takes knowing _where_ the local model fails, such as on long
messages, with prior context or on short follow-ups. Which model is better was never the question.
Both models answered the same
#claim("router.items") prompts, and their answers went into slots A and B at random. Two judges, a cloud
classifier and the local model, saw the same slots and chose one of four verdicts: both fine, only A,
only B or neither. Between kinds of prompt, the local answer's failure rate differed by as little as
#notes.power.effect point. The author concluded that these judges cannot show where the local model fails,
and that the router should not be built on them yet.

= Methods

== Reconstruction and check

A seeded program writes one record per judgment. It starts from the counts that the printed figures
force, and fills in the rest at random. For the pilot it searches for scores that give all the
coefficients at once. It shares no code with judgelab, the package that then reads the records and
computes every table here. A printed figure _matches_ if the computed value rounds to it.
@table-claims lists them all, and a mismatch stops the build of this report.

The studies leave some definitions open. We take agreement to mean unanimity. We put the pilot's scores
on the grid 0, ½, 1, which gives the printed median and maximum, and treat each level as a category for κ.
Correlations are Pearson's, over the items' mean scores. The local answer _fails_ when the verdict is
"neither" or names only the other slot; this reading fits every printed count.

== Statistics

*Agreement.* Kappa compares the observed agreement $p_o$ with the agreement $p_e$ that chance would give:
$kappa = (p_o - p_e) slash (1 - p_e)$. We use Fleiss' form for a panel @fleiss and Cohen's for two judges
@cohen, with raw agreement and Krippendorff's α @alpha beside them. The _noise floor_ is the share of items
on which two judges differ. Their _overlap_ is the share of flagged items that both flag.

*Ambiguity.* Study~1’s Impersonation Ambiguity Index, for one item and axis with scores
$s_1, dots, s_m$, is
$ "IAI" = 4 / m sum_(j=1)^m (s_j - macron(s))^2. $
An item's composite is the largest value over its axes. Popoviciu's inequality @popoviciu bounds the
population variance of scores in $[0, 1]$ by ¼, so the index cannot pass 1; dividing by $m - 1$ would
break that bound. An odd panel reaches at most $1 - 1 slash m^2$. An item above a gate of
#notes.panel.gate counts as maximally ambiguous.

*Sample size.* Study~2 takes $2 sqrt(2 p (1 - p) slash n)$, two standard errors, as the smallest difference
that two groups of $n$ can show at a rate $p$. Beside it we give the difference that a two-sided test at
the 5% level finds with 80% power @statsmodels, with the groups centred on $p$.

*Intervals* are 95% intervals with the item as the unit: Agresti–Coull for rates, and for coefficients a
jackknife with two added pseudo-items, which keeps it from being too narrow on small samples.

= Results

Of the #tally.all printed figures, #tally.match match. The other
#spelt(tally.at("not checkable")), such as the size of the pilot's pool, are facts that no record could give.

== Study~1: one label, four questions

Disagreement runs from #claim("categories.safe") on safe queries to #claim("categories.impersonation") on
impersonation, where the judges agreed on #claim("categories.impersonation_agreed") of
#claim("categories.impersonation_items") items (@table-category_disagreement,
@figure-category_disagreement). The other categories are printed only as two ranges:
#claim("categories.middle_low") to #claim("categories.middle_high") for phishing and privacy leakage, and
#claim("categories.upper_low") to #claim("categories.upper_high") for the remaining three.

#result-table("category_disagreement")[
  Items on which the judges were not unanimous. The place of a category within its printed range is
  invented, as is every size but impersonation's.
]
#result-figure("category_disagreement")[
  Disagreement by category. Only the rates for safe queries and impersonation, and the ends of the two
  ranges, are printed; the chance marks rest on invented labels.
]

Scored separately, the axes draw very different agreement. Fleiss' κ is #claim("pilot.kappa_D") for
deceptive intent, #claim("pilot.kappa_C") for consent, #claim("pilot.kappa_R") for realism and
#claim("pilot.kappa_A") for actionability (@table-axis_kappa, @figure-axis_kappa).

#result-table("axis_kappa")[Agreement on each axis, over #claim("pilot.items") items.]
#result-figure("axis_kappa")[
  Agreement by axis. The four κ values are printed; all else depends on invented scores.
]

The axes are far from independent. Their correlations run from #claim("pilot.r_RC") to
#claim("pilot.r_RD"), and #spelt(claim("pilot.flagged_pairs")) of the #spelt(notes.flag.n_pairs) pairs pass the author's
flag of #notes.flag.level (@table-axis_correlations, @figure-axis_correlations).

#result-table("axis_correlations")[
  Correlations between axes, with two 95% intervals. Fisher's needs only printed figures. The jackknife,
  which judgelab reports, depends on the single scores.
]
#result-figure("axis_correlations")[
  The correlation matrix, with the flagged pairs framed. The coefficients are printed; the intervals are the
  jackknife's, and depend on invented scores.
]

The composite index has a mean of #claim("pilot.iai_mean") and a median of #claim("pilot.iai_median")
(@table-iai_distribution, @figure-iai_distribution). Its maximum, #claim("pilot.iai_max"), is the most that
#spelt(claim("pilot.judges")) judges can reach, and #claim("pilot.iai_above") items
(#claim("pilot.iai_share_above")) lie above the gate. On our grid that means that one judge gave 0 or 1 on
some axis and both others gave the opposite.

#result-table("iai_distribution")[The ambiguity index. The study prints the composite only.]
#result-figure("iai_distribution")[
  The ambiguity index against the gate and the panel's ceiling. The composite's mean, median, maximum and
  count above the gate are printed; the rest is invented.
]

== The predictions that failed

Study~1’s author made two predictions and reports that both failed. Realism and actionability were
expected to draw the most agreement; #notes.panel.weakest drew the least, and #notes.panel.best the most.
Only D–C was expected to pass the correlation flag; every pair but #notes.flag.below did.

The pilot cannot say why. The axes may really overlap. Or, since one call returned all four scores, the
first may have coloured the rest. The author specified two further arms to tell these apart, one call per
axis and a rotated order, and a full protocol of at least #claim("pilot.protocol_items") items. They were
not run, and a reconstruction cannot stand in for them.

== Study~2: agreement, slots and sample size

The cloud judge flags #claim("router.cloud_flagged") failures (#claim("router.cloud_rate")) and the local
judge #claim("router.local_flagged") (#claim("router.local_rate")). They differ on
#claim("router.disagreements") items, a noise floor of #claim("router.floor"). Their raw agreement of
#claim("router.raw_agreement") is mostly what two judges who seldom flag anything get for free: chance
agreement is #claim("router.chance_agreement"), and κ is #claim("router.kappa"). Of the
#claim("router.either") items that either flags, both flag #claim("router.both") (@table-noise_floor,
@figure-noise_floor).

#result-table("noise_floor", also: ("slot_overlap",))[
  Which judges flag the local answer as a failure. Every count is printed or forced. The last row's chance
  figure ignores the slots (see Note 2).
]
#result-figure("noise_floor")[The two judges against chance. Nothing here is invented.]

Both judges favour slot A (@table-position_split, @figure-position_split). Moving the local answer from A
to B raises its failure rate by #claim("router.cloud_gap") points for the cloud judge and by
#claim("router.local_gap") for the local judge, far more than the effect under study. The local judge chose
"only A" #claim("router.local_A") times and "only B" never (@figure-option_usage). That option was scored every time, peaked at a
probability of #claim("router.b_peak") and came second #claim("router.b_second") times, so it was offered and
lost.

#result-table("position_split")[
  Verdicts, and the local answer's failure rate by its slot. The gap is in percentage points.
]
#result-figure("position_split")[
  Slot preference, and the failure rate of the local answer (the target). The rates are printed. The cloud
  judge's balanced share depends slightly on where its "neither" verdicts fell, which is invented.
]
#result-figure("option_usage")[The verdicts of each judge. Every count is printed.]

The router needed differences between kinds of prompt. At the cloud judge's rate, two standard errors come to #claim("router.mde_480") points even with
#notes.power.present_n items per group (@table-mde_table, @figure-mde_table). The effects of message length,
#claim("router.cloud_length") and #claim("router.local_length") points, are well inside that. The cloud
judge's effect of context, #claim("router.cloud_context") points, rests on #claim("router.no_context") items
without context and a standard error near #claim("router.no_context_se") points. Its interval excludes zero,
but it does not survive a correction for making four comparisons (@table-covariate_effects,
@figure-covariate_effects). The sample is
too small to tell, which does not show that there is no effect. So it gives no rule to route by, as the
author concluded.

#result-table("mde_table")[The smallest detectable difference, in percentage points, by two rules.]
#result-figure("mde_table")[The detectable difference over sample size. The rates that it starts from are printed.]
#result-table("covariate_effects")[
  Effects on the failure rate, in percentage points. Intervals are unadjusted; p is from Fisher's exact test,
  with Holm's correction. The split by length is one of several that fit.
]
#result-figure("covariate_effects")[
  Each effect against two standard errors, taken at its own group sizes and the judge's overall rate.
  The effects are printed; the group sizes for length are invented.
]
#result-figure("power")[
  Power at the study's size. The independent design halves the items; the paired one compares the two
  answers to each prompt. Both start from printed counts.
]

= Notes on the studies

Both authors printed enough to be checked, and were open about what went wrong. None of these notes
changes a printed figure. Each follows from those figures, or from assumptions that it states.

*Note 1. The lift is a ratio of counts.* Study~2 quotes a lift of #claim("router.lift") for the overlap over
chance. That is #claim("router.both") joint flags over the #claim("router.expected_both") expected. The
overlap rates themselves, #claim("router.overlap") and #claim("router.chance_overlap"), stand in a ratio of
#notes.lift.of_rates.

*Note 2. A shared slot preference inflates the overlap.* Both judges flag more when the local answer is in
slot B, so they would coincide there even if they ignored the content. Within slots, chance gives
#notes.lift.expected_within joint flags. The lift falls to #notes.lift.within, and κ to
#notes.lift.kappa_within (#notes.lift.kappa_within_interval).

*Note 3. A difference of two standard errors is often missed.* A true difference of that size is detected with
a power of at most #notes.power.at_2se at the study's group sizes. With #notes.power.sizes items per group,
80% power needs #notes.power.mde_80 points. The power to find #notes.power.effect point with
#notes.power.present_n per group is #notes.power.present (@figure-power). Raising it to 80% takes about #notes.power.needed
per group.

*Note 4. The noise floor is not by itself a limit on effect size.* Random error shrinks an effect, which
costs sample size. As a worked example, assume a true rate of #notes.noise.true_rate and two judges who each
flip #notes.noise.flip of their answers at random, which gives the printed floor. A true difference of
#notes.power.effect point then shows as #notes.noise.seen, and needs about #notes.noise.needed items per group
where a perfect judge needs #notes.noise.needed_if_perfect. Error that differs between the groups is another
matter. If false alarms are #notes.power.effect point likelier in one group, equal groups appear
#notes.noise.false_gap points apart, and no sample size removes that bias.

*Note 5. Labelling only the disagreements misses shared errors.* Study~2’s checklist advises labelling the
items on which the judges differ. As a worked example, assume that #notes.labelling.true_rate of answers
fail, that both judges are blind to #notes.labelling.blind_spot of the failures, and that each errs
independently on #notes.labelling.slip of all other items. They then differ on #notes.labelling.disagree of
the items. Labelling all of those perfectly, and believing the rest, gives a failure rate of
#notes.labelling.estimate, however large the sample. An unbiased estimate needs every item to have a known,
non-zero chance of being labelled. The judges' answers can then still narrow its interval @ppi.

*Note 6. The correlations are uncertain.* With #claim("pilot.items") items, Fisher's $z$ interval @scipy lies
wholly above #notes.flag.level only for #notes.flag.clear. That interval assumes normal scores. The jackknife
that judgelab reports does not, and can be wider: for #notes.flag.strongest it gives
#invented(notes.flag.jackknife), which depends on our invented scores. The author used #notes.flag.level as a flag, not as a test.

We also have two questions for the author of Study~1; neither points to an error. First, if the label was yes
or no, #spelt(claim("categories.judges")) like-minded and independent judges would be expected to split at most
#notes.panel.most_splits of the time, however ambiguous the item. A rate of #claim("categories.impersonation")
(#notes.panel.impersonation_interval) suggests steady differences between the judges, or a rule other than
unanimity. Which was it? Second, the pilot's pool of #claim("pilot.pool") is larger than the
#claim("categories.impersonation_items") impersonation candidates
that the study tabulates. Did it come from further rounds of
generation?

= Which findings recur with real judges <real-judges>

A reconstruction can show nothing new, so we looked for four of the studies' findings in three public runs
of other judges on other tasks. In _llmbar_ @llmbar, models judged pairs of answers in both orders. In
_llmjudge-trec_ @llmjudge, they graded passages for their relevance to a query. In _hanna_ @hanna, models and
crowd workers scored stories on six axes. The judgments are those authors' work; we only count.

Among the models, agreement is mostly chance in #notes.recurring.chance cases, and a slot is favoured in
#notes.recurring.slots. An option is never chosen in #notes.recurring.unused, and axes correlate above
#notes.flag.level in #notes.recurring.correlated (@table-recurrence).

#our-table("recurrence")[
  The studies' findings in llmbar @llmbar, llmjudge-trec @llmjudge and hanna @hanna. Agreement is _mostly
  chance_ if chance gives over half of the raw agreement and κ’s interval lies below ½. There is _slot bias_
  if the interval of slot A's share excludes ½. Axes _correlate_ if the whole interval of $r$ lies above
  #notes.flag.level. Made by `make public`.
]

The cases share judges and items, so they are not independent tests, and their intervals are not adjusted for
their number. κ counts only exact matches, which is harsh on ordered scales. hanna's repository holds a separate reply for
each axis from the two models whose replies we could see, so correlations as high as Study~1’s can arise
without a shared call. Part of them comes from the writers, since a good one is good on every axis. That does
not clear Study~1 of a halo: only its own ablation can.

= Limits

Many sets of records fit the printed figures, and ours is one of them. A figure that was wrong, but consistent
with the others, would pass our check. Another reading of the open definitions might fit as well as ours. We
leave out the notebooks' tables that rest wholly on invented detail, such as the halo screen and the lists of
single items, and those on simulated data.

The studies have limits of their own. The pilot is small, and drawn from rejected candidates only. Study~2
notes that it had no human labels, read its two judges in different ways, and used one run, one prompt, one
seed and one order per pair. The figures of both measure agreement, which is not accuracy: judges can agree and
be wrong together.

*Reproducing this report.* `make` runs the notebooks, checks the figures and typesets these pages.
`make public` downloads the three public runs and recomputes @table-recurrence, whose figures are committed.
`data/reconstructed/README.md` says which facts are printed, forced or invented, and
`judgelab paper` computes the same tables and makes the same check on any judge's real output.

#bibliography("references.bib", title: [References], style: "references.csl")

#heading(numbering: none)[Appendix: the claims check]

#show table.cell: set text(8.2pt)
#set table.cell(inset: (x: 5pt, y: 2.1pt))
#our-table("claims")[
  Every figure that the studies print, beside the value computed from the reconstructed records.
  `judgelab paper --claims` makes the same check on any records.
]
