"""The `key` of a queue's row, which says what the row is about without showing it.

A spreadsheet turns ids such as `007` into numbers or dates, and leaves a key as it is.

    kba7816bf8f01-3fa2c1d0.9be1a2
    the item      │        the seal of the blank queue, which shows whether anything was typed
                  the system (for a pair, the one shown as A) and the question, if there are any

The seal ends in RENAMED where `--values` had been applied to the choices that the queue offered.
"""

import hashlib

from judgelab.reading.digests import digest

RENAMED = "v"


def item_key(item: str) -> str:
    return "k" + hashlib.sha256(item.encode()).hexdigest()[:12]


def row_key(item: str, system: str = "", axis: str = "") -> str:
    """The key without its seal. No part of it recurs in one system's rows."""
    if not system and not axis:
        return item_key(item)
    return f"{item_key(item)}-{digest(item, system, axis)[:8]}"
