"""Set each printed figure against the value that the records give."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass

import pandas as pd

from judgelab.publish.paper.claims import Claim
from judgelab.publish.paper.pairing import assumption, best_pairing
from judgelab.publish.paper.recompute import NotGiven, Records, recomputed, target_of

MATCH, MISMATCH, NOT_GIVEN, NOT_CHECKABLE = "match", "mismatch", "not given", "not checkable"
COLUMNS = ["claim", "description", "printed", "unit", "decimals", "computed", "status", "reason"]


@dataclass(frozen=True)
class Check:
    table: pd.DataFrame  # a row per claim, with `computed` in its unit, `status` and `reason`
    assumed: list[str]  # sentences on names that were paired without being stated
    targets: dict[str, str]  # by shape, where none was stated: the target that the claims use

    def having(self, *statuses: str) -> pd.DataFrame:
        return self.table[self.table["status"].isin(statuses)]

    @property
    def failed(self) -> pd.DataFrame:
        return self.having(MISMATCH, NOT_GIVEN)


def check(
    claims: list[Claim], frames: Mapping[str, pd.DataFrame], names: Mapping[str, str] | None = None
) -> Check:
    """`frames` are by shape. `names` maps a name in the claims to the records' own."""
    data, assumed = {}, []
    targets: dict[str, str] = {}
    for shape, frame in frames.items():
        own = [claim for claim in claims if claim.checkable and claim.records in (shape, "")]
        stated = Records.of(frame, names or {})
        data[shape] = paired = best_pairing(own, stated)
        if paired is not stated:
            assumed.append(assumption(paired, stated))
        for claim in own:
            with suppress(NotGiven):
                if claim.target and not stated.target and (target := target_of(claim, paired)):
                    targets.setdefault(shape, target)
    rows = [asdict(claim) | {"reason": ""} | _result(claim, data) for claim in claims]
    return Check(pd.DataFrame(rows, columns=COLUMNS), assumed, targets)


def _result(claim: Claim, data: Mapping[str, Records]) -> dict[str, object]:
    if not claim.checkable:
        return {"status": NOT_CHECKABLE}
    values, reason = [], f"there are no {claim.records} in the records"
    for shape in data.keys() & {claim.records} if claim.records else data:
        try:
            values.append(recomputed(claim, data[shape]))
        except NotGiven as why:
            reason = str(why)
    if len(values) > 1:
        reason = "several kinds of records give it, and the claim’s “records” does not say which"
    if len(values) != 1:
        return {"status": NOT_GIVEN, "reason": reason}
    return {"computed": values[0], "status": MATCH if claim.matches(values[0]) else MISMATCH}
