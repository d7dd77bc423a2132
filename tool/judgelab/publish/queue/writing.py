"""A queue goes into its file whole or not at all, and never over anyone's work."""

import filecmp
from pathlib import Path
from tempfile import TemporaryDirectory

from judgelab.errors import InputError
from judgelab.publish.queue.seal import as_cells, is_untouched
from judgelab.publish.queue.sheet import Sheet
from judgelab.publish.spreadsheet import write_csv


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx", ".html"):
        raise InputError(f"{path}: the queue's file must end in .csv, .xlsx or .html.")


def write_queue(sheet: Sheet, path: Path) -> None:
    check_suffix(path)
    suffix, target = path.suffix.lower(), path.expanduser().resolve()
    fewest = min(sheet.choices, key=len)
    if suffix != ".csv" and len(fewest) < 2 and not sheet.scales:
        raise InputError(
            "The judges gave fewer than two different labels, so there is nothing to choose "
            "between. List all the labels with --labels."
        )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".queue-", dir=target.parent) as folder:
            draft = Path(folder, f"queue{suffix}")
            _write(sheet, draft)
            if target.exists() and (reason := _reason_to_keep(target, draft)):
                raise InputError(f"{path} is kept, because {reason}. Choose another --out.")
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror or error}.") from None


def _write(sheet: Sheet, path: Path) -> None:
    # openpyxl and jinja2 are slow to import, so each waits until it is needed.
    if path.suffix == ".xlsx":
        from judgelab.publish.queue.workbook import write_workbook

        write_workbook(sheet, path)
    elif path.suffix == ".html":
        from judgelab.publish.queue.page import render_page

        path.write_text(render_page(sheet), encoding="utf-8")
    else:
        write_csv(as_cells(sheet.table), path, encoding="utf-8-sig")


def _reason_to_keep(path: Path, draft: Path) -> str | None:
    if not path.is_file():
        return "it is not a file"
    # Excel and LibreOffice put these beside a file that they have open.
    if any(path.with_name(lock).exists() for lock in (f"~${path.name}", f".~lock.{path.name}#")):
        return "a spreadsheet has it open, perhaps with labels that are not saved"
    if path.stat().st_size == 0 or filecmp.cmp(path, draft, shallow=False):
        return None
    if draft.suffix == ".html":
        return "it is another page, and someone's browser may hold labels for it"
    if not is_untouched(path):
        return "it is not a blank queue"
    if draft.suffix == ".xlsx":
        from judgelab.publish.queue.workbook import has_additions

        if has_additions(path):
            return "something was added to it"
    return None
