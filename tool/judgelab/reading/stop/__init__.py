"""What a stop shows: the columns, and up to three readings that have been tried.

families     the columns that may be answers, by vocabulary and scale
proposals    layouts that are worth trying, where the answers are not known
describing   cells and frames in the user's terms
"""

from collections.abc import Callable, Iterator
from itertools import chain, count, islice

import pandas as pd

from judgelab.errors import InputError
from judgelab.reading.layout.roles import Unsure
from judgelab.reading.stop.describing import described
from judgelab.reading.stop.proposals import proposals
from judgelab.study import Settings, overlaid

MOST_OFFERS = 3
_MOST_STEPS = 8  # from a stop to a reading
_MOST_TRIES, _FEWEST_TRIES = 60, 6
_CELLS_TO_TRY = 30_000_000  # in all, so that any stop comes within seconds


def readings(
    stop: InputError, read: Callable[[Settings], pd.DataFrame], n_cells: int
) -> dict[str, Settings]:
    """Settings that mend a stop and every further one, by what they give. None loses an answer."""
    tries, tried = count(), list[Settings]()
    most_tries = min(max(_CELLS_TO_TRY // max(n_cells, 1), _FEWEST_TRIES), _MOST_TRIES)

    def remedies(stop: InputError) -> Iterator[Settings]:
        return chain(stop.remedies, proposals(stop.roles) if isinstance(stop, Unsure) else ())

    def completed(settings: Settings, n_steps: int) -> Iterator[tuple[str, Settings]]:
        if settings in tried or n_steps > _MOST_STEPS or next(tries) >= most_tries:
            return
        tried.append(settings)
        try:
            frame = read(settings)
        except InputError as further:
            # Skipping lines mends nothing that the user has not been shown.
            more = (x for x in remedies(further) if "skip_bad_lines" not in x)
            yield from _in_turn(
                completed(overlaid(settings, x), n_steps + 1) for x in islice(more, 5)
            )
        else:
            if not frame["n_out_of_scale"].any():
                yield described(frame), settings

    found: dict[str, Settings] = {}
    for description, settings in _in_turn(completed(x, 1) for x in islice(remedies(stop), 12)):
        found.setdefault(description, settings)
        if len(found) == MOST_OFFERS:
            break
    return found


def _in_turn(branches: Iterator[Iterator[tuple[str, Settings]]]) -> Iterator[tuple[str, Settings]]:
    """The first result of each branch, and only then the others, so that the offers differ."""
    started = []
    for branch in branches:
        started.append(branch)
        yield from islice(branch, 1)
    yield from chain.from_iterable(started)
