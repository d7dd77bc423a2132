"""Put the page, its tables and figures, and the notebooks that fit in the report's folder."""

from pathlib import Path

import pandas as pd

from judgelab import plots
from judgelab.errors import InputError
from judgelab.publish.catalogue import entry_of, parts_of
from judgelab.publish.fitting import notebooks_for
from judgelab.publish.folder import publish, refuse_to_replace
from judgelab.publish.report.page import Picture, render
from judgelab.publish.report.privacy import without_texts
from judgelab.publish.report.viewer import viewer_of
from judgelab.publish.spreadsheet import as_csv
from judgelab.publish.summary import summarise


def write_report(
    frame: pd.DataFrame, out: str | Path, *, texts: bool = True, execute: bool = False
) -> Path:
    """Write `out`/report.html, figures/ and notebooks/, and return the page's path.

    With `texts` false, no file holds the items' texts. With `execute`, the notebooks are run too.
    Nothing in `out` changes until everything is ready.
    """
    out = Path(out)
    if not texts:
        frame = without_texts(frame)
    try:
        refuse_to_replace(out, ["report.html"])
        summary = summarise(frame)
        tables, study = summary.with_item_tables(), summary.study
        files = {f"figures/{name}.csv": as_csv(tables[name], study.provenance) for name in tables}
        pictures = {}
        for name in (name for part in parts_of(summary) for name in part.tables):
            if figure := plots.figure_of(name, tables, study):
                files[f"figures/{name}.svg"] = wide = plots.to_svg(figure)
                # A second drawing is slow, so on a phone a table stands in for its figure.
                narrow = (
                    "" if entry_of(name, summary).is_printed else plots.to_svg(plots.narrow(figure))
                )
                pictures[name] = Picture(wide, narrow, plots.alt_text(figure))
        for name, text in notebooks_for(summary, out / "notebooks", execute=execute).items():
            files[f"notebooks/{name}"] = text
        viewer = viewer_of(summary.evidence.frame, texts=texts)
        files["report.html"] = render(summary, viewer, pictures, texts=texts)
        publish(files, out)
    except OSError as error:
        raise InputError(f"Cannot write the report in {out}: {error}.") from error
    return out / "report.html"
