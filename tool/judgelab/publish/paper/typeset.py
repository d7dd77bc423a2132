"""Typst source and SVG figures in, PDF out. The same input gives the same bytes."""

import atexit
import json
import shutil
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import matplotlib
import typst

from judgelab.publish.printed import RIGHT_TO_LEFT

HERE = Path(__file__).parent
FIGURE = b"""#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg")"""


def results_files(results: Mapping[str, object]) -> dict[str, str]:
    """What a paper.typ imports from beside it: judgelab.typ, and the results that it reads."""
    text = json.dumps(results, ensure_ascii=False, indent=1)
    return {
        # The mark keeps a right-to-left name from pulling the next number to its other side.
        "results.json": RIGHT_TO_LEFT.sub("\\g<0>\u200e", text),
        "judgelab.typ": (HERE / "judgelab.typ").read_text("utf-8"),
    }


def write_results(folder: Path, results: Mapping[str, object]) -> None:
    for name, text in results_files(results).items():
        (folder / name).write_text(text, encoding="utf-8")


def typeset(source: Path, system_fonts: bool = True) -> bytes:
    """The system's fonts serve only for letters that the packaged ones lack, such as Chinese."""
    return typst.compile(source, font_paths=_fonts(system_fonts), timestamp=0)


def figure_as_pdf(svg: str) -> bytes:
    """Typst joins Arabic letters and finds a font for each script, which matplotlib may not."""
    return typst.compile(
        FIGURE,
        sys_inputs={"svg": svg},
        font_paths=_fonts(True),
        timestamp=0,
        pdf_standards="1.5",  # the newest that pdfLaTeX includes without a warning
        pdf_tags=False,
    )


@cache
def _fonts(system_fonts: bool) -> typst.Fonts:
    # The figures' font, without matplotlib's others: one of those draws a box for every letter,
    # and so would stand in for a system font that has the letter itself.
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for style in ("", "-Bold", "-Oblique"):
        shutil.copy(Path(matplotlib.get_data_path(), f"fonts/ttf/DejaVuSans{style}.ttf"), folder)
    return typst.Fonts(include_system_fonts=system_fonts, font_paths=[folder])
