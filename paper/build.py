"""Typeset the paper from the tables and figures that the notebooks and the claims check wrote."""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst
from notes import notes
from results import Results, count
from tables import TABLES

from judgelab.analyses import ANALYSES
from judgelab.publish.paper.check import MISMATCH, NOT_GIVEN, as_printed
from judgelab.publish.paper.typeset import typeset, write_results

PAPER = Path(__file__).parent


def values(results: Results) -> dict[str, Any]:
    """Everything that paper.typ prints. Numbers go as text, or Typst would drop trailing zeros."""
    claims = results["claims"]
    if wrong := claims.claim[claims.status.isin([MISMATCH, NOT_GIVEN])].tolist():
        raise ValueError(f"its text assumes figures that do not match: {', '.join(wrong)}")
    known = claims.assign(printed=claims.computed.fillna(claims.printed))
    return {
        "provenance": "The two studies’ records are a reconstruction fitted to printed figures.",
        "claims": {claim["claim"]: as_printed(claim) for claim in known.to_dict("records")},
        "tally": {"all": count(len(claims)), **claims.status.value_counts().map(count)},
        "notes": notes(results),
        "tables": {table.__name__: table(results) for table in TABLES},
        "notebooks": {table.__name__: a.notebook for a in ANALYSES for table in a.tables},
    }


def build(results: Results) -> bytes:
    with TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(PAPER, Path(scratch, "paper")))
        shutil.copytree(results.folder, folder / "figures", dirs_exist_ok=True)
        write_results(folder, values(results))
        return typeset(folder / "paper.typ", system_fonts=False)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", type=Path, default=PAPER.parent / "figures")
    parser.add_argument("--out", type=Path, default=PAPER / "paper.pdf")
    options = parser.parse_args()
    try:
        options.out.write_bytes(build(Results(options.figures)))
    except (OSError, ValueError, typst.TypstError) as error:
        print(f"The paper was not built: {error}\n`make` rebuilds its inputs.", file=sys.stderr)
        return 1
    print(f"Wrote {options.out}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
