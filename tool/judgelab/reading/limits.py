"""How much judgelab reads. Past a limit, a column is almost surely not what it was taken for."""

from judgelab.errors import InputError

LINE_LENGTH = 16 * 2**20
LABEL_LENGTH = 60  # a longer cell is prose
MOST = {"judges": 2_000, "axes": 200, "labels": 300, "keys": 1_000, "columns": 5_000}
SEARCHED_ROWS = 500  # the first rows, whose texts are searched for labels
# No more than this share of the answers given is left out, unless the user asks.
LARGE_SHARE = 0.1


def check_limit(what: str, count: int, place: str, remedy: str) -> None:
    if count > MOST[what]:
        raise InputError(f"{place}: {count:,} {what}, and the limit is {MOST[what]:,}. {remedy}")
