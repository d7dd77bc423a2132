"""Compare each figure that the studies print with the value judgelab computes from the records."""

import argparse
import sys
from pathlib import Path

from judgelab import InputError
from judgelab.frame import study_of
from judgelab.publish.paper.check import check, failures, tally
from judgelab.publish.paper.claims import read_claims
from judgelab.publish.paper.records import read_by_shape
from judgelab.publish.spreadsheet import write_csv

ROOT = Path(__file__).parents[1]
RECORDS = ("categories", "pilot", "router")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=ROOT / "data/reconstructed")
    parser.add_argument("--out", type=Path, default=ROOT / "figures/claims.csv")
    options = parser.parse_args(arguments)
    try:
        frames = read_by_shape([options.data / f"{n}.jsonl" for n in RECORDS])
        checked = check(read_claims(ROOT / "data/published/claims.csv"), frames)
    except InputError as error:
        print(error.message, file=sys.stderr)
        return 2
    provenance = "; ".join(dict.fromkeys(study_of(f).provenance or "" for f in frames.values()))
    options.out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(checked.table.round(6).assign(provenance=provenance), options.out)
    for line in failures(checked):
        print(line, file=sys.stderr)
    print(tally(checked), provenance)
    return 1 if len(checked.failed) else 0


if __name__ == "__main__":
    sys.exit(main())
