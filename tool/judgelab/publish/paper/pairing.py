"""Which of the records' judges, and which target, a claims file means by names of its own."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, permutations, product

from judgelab.publish.paper.claims import Claim
from judgelab.publish.paper.recompute import DataSet, NotGiven, recomputed, spelling_of
from judgelab.publish.paper.records import targets_in

# Judges are paired with a claims file's names only on this much evidence, out of so many ways.
FEWEST_MATCHES, MOST_PAIRINGS = 5, 120


def best_pairing(claims: list[Claim], records: DataSet) -> DataSet:
    """A paper calls its judges “cloud” and “local”, and the raw output has the models' names.

    Every pairing is tried. One is taken only if it alone fits best, and gives most of the figures
    that had no value without it, which a wrong pairing would not do by chance.
    """
    judges = list(records.frame["judge"].unique())
    named = [
        name
        for claim in claims
        for column in ("judge", "judge_a", "judge_b")
        for name in claim.row.get(column, [])
    ]
    found = {name: spelling_of(name, judges, records.names) for name in named}
    unknown = [name for name, judge in found.items() if judge is None]
    free = [judge for judge in judges if judge not in found.values()]
    targets = _possible_targets(claims, records)
    ways = list(islice(product(permutations(free, len(unknown)), targets), MOST_PAIRINGS + 1))
    if not 0 < len(ways) <= MOST_PAIRINGS:
        return records

    open_claims = [claim for claim in claims if _matches(claim, records) is None]
    pairings = [
        replace(records, judges=dict(zip(unknown, chosen, strict=True)), target=target)
        for chosen, target in ways
    ]
    matches = [sum(bool(_matches(claim, one)) for claim in open_claims) for one in pairings]
    best = max(matches)
    if matches.count(best) == 1 and best >= FEWEST_MATCHES and best > len(open_claims) / 2:
        return pairings[matches.index(best)]
    return records


def _possible_targets(claims: list[Claim], records: DataSet) -> Sequence[str | None]:
    """Any, if none was stated and a claim names one that the records lack."""
    targets = targets_in(records.frame)
    named = [claim.target for claim in claims if claim.target]
    if records.target or all(spelling_of(name, targets, records.names) for name in named):
        return [records.target]
    return targets


def _matches(claim: Claim, records: DataSet) -> bool | None:
    """None where the records give no value."""
    try:
        return claim.matches(recomputed(claim, records))
    except NotGiven:
        return None


def assumption(paired: DataSet, stated: DataSet) -> str:
    """The sentence that tells the reader which pairing was taken."""
    pairs = [f"the judge “{name}” to be {judge}" for name, judge in paired.judges.items()]
    if paired.target != stated.target:
        pairs.append(f"the target to be {paired.target}")
    return f"We take {', and '.join(pairs)}: no other pairing of the names matches as many figures."
