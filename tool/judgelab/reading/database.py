"""A DuckDB that lasts for one reading, and holds the files' cells so that Python need not."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np


def literal(text: str) -> str:
    """An SQL literal. Binding a parameter instead would make DuckDB look for more libraries."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def unquoted(json: str) -> str:
    """SQL for the text of a JSON value. Only a string needs parsing."""
    return f"if({json} ^@ '\"', {json} ->> '$', nullif({json}::VARCHAR, 'NaN'))"


class Database:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._numbers = count()
        self._sizes: dict[str, int] = {}
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "temp_directory": str(scratch / "spill"),
            }
        )
        self.connection.execute("SET enable_progress_bar = false")

    def scratch_file(self) -> Path:
        return self._scratch / f"copy-{next(self._numbers)}"

    def store(self, query: str) -> str:
        """Keep a query's rows, in order, in a new table, and give its name."""
        table = f"t{next(self._numbers)}"
        [(self._sizes[table],)] = self.connection.execute(
            f"CREATE TABLE {table} AS {query}"
        ).fetchall()
        return table

    def arrays(self, query: str) -> list[np.ndarray]:
        return list(map(np.asanyarray, self.connection.execute(query).fetchnumpy().values()))

    def size(self, table: str) -> int:
        return self._sizes[table]


@contextmanager
def database() -> Iterator[Database]:
    with TemporaryDirectory(prefix="judgelab-") as scratch:
        db = Database(Path(scratch))
        with db.connection:
            try:
                yield db
            except RuntimeError as error:  # how DuckDB passes on Ctrl-C
                if "interrupted" in str(error):
                    raise KeyboardInterrupt from None
                raise
