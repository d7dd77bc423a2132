"""Ask how to read the files, and keep the answer in study.toml."""

import argparse
import shlex
import sys
from pathlib import Path

from judgelab.cli.options import add_data_options, settings_in
from judgelab.errors import InputError, Offer, printable
from judgelab.frame import source_of
from judgelab.reading import ASK_ONCE, read
from judgelab.study import Settings, overlaid

_NOT_WRITTEN = "Nothing was written."


def add_options(parser: argparse.ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument(
        "--update", action="store_true", help="change a study file that exists, without asking"
    )


def run(options: argparse.Namespace) -> int:
    from judgelab.reading.stop.describing import preview
    from judgelab.reading.study_file import with_settings

    first: Path = options.files[0]
    path: Path = options.study or (first if first.is_dir() else first.parent) / "study.toml"
    study = path if path.exists() else None
    settings, can_ask = settings_in(options), sys.stdin.isatty()
    while True:
        try:
            frame = read(options.files, study=study, **settings)
        except InputError as stop:
            if not (can_ask and (stop.offers or stop.columns)):
                raise
            settings = overlaid(settings, _chosen_reading(stop))
            continue
        print(printable(preview(frame)))
        if not (can_ask and (corrections := _corrections())):
            break
        settings = overlaid(settings, corrections)

    old = path.read_text(encoding="utf-8-sig") if study else None
    new = with_settings(old, settings, path, list(map(Path, source_of(frame).files)))
    if new == old:
        print(f"\n{path} already says this.")
        return 0
    print(printable(f"\n{path} {'would then hold' if study else 'holds'}:\n\n{new}"))
    if study and not (options.update or (can_ask and _is_yes(_answer(f"Change {path}? [y/N] ")))):
        raise InputError(f"{path} exists. To change it, give --update. {_NOT_WRITTEN}")
    path.write_text(new, encoding="utf-8")
    named = ["--study", path] if options.study or len({x.parent for x in options.files}) > 1 else []
    print(printable(f"Next: judgelab report {shlex.join(map(str, [*options.files, *named]))}"))
    return 0


def _chosen_reading(stop: InputError) -> Settings:
    offers: dict[str, Offer] = {str(n): offer for n, offer in enumerate(stop.offers, 1)}
    choices = "\n".join(f"  {n}. {offer.description}" for n, offer in offers.items())
    print(
        printable(
            "\n\n".join(filter(None, [stop.message.removesuffix(ASK_ONCE), stop.columns, choices]))
        )
    )
    question = "the number of the reading that you mean, or " if offers else ""
    while True:
        answer = _answer(f"\nType {question}options such as --column item=id: ")
        if answer in offers:
            return offers[answer].settings
        if typed := _as_options(answer):
            return typed


def _corrections() -> Settings:
    """Nothing, once the user accepts the preview."""
    while True:
        answer = _answer("\nIs that right? Press Enter, or type options that correct it: ")
        if not answer or _is_yes(answer):
            return {}
        if typed := _as_options(answer):
            return typed


def _as_options(answer: str) -> Settings:
    parser = argparse.ArgumentParser("judgelab init", usage=argparse.SUPPRESS)
    add_data_options(parser)
    try:
        typed = settings_in(parser.parse_args(shlex.split(answer)))
    except (SystemExit, ValueError):  # argparse has said why
        typed = {}
    if not typed:
        print("--help lists the options, and q quits.")
    return typed


def _answer(question: str) -> str:
    try:
        answer = input(question).strip()
    except EOFError:
        answer = "q"
    if answer.lower() == "q":
        raise InputError(_NOT_WRITTEN)
    return answer


def _is_yes(answer: str) -> bool:
    return answer.lower() in ("y", "yes")
