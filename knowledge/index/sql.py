"""The little that the ledger needs from a database, so that its queries are written once."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Sql(Protocol):
    """Parameters are written `?`, and `IN ?` takes a list. Every method blocks."""

    def run(self, query: str, *parameters: object) -> list[Any]:
        """Gives the rows, if there are any."""

    def run_for_each(self, query: str, rows: Sequence[Sequence[object]]) -> None:
        """For all of them, or for none."""

    def transaction(self) -> AbstractContextManager[object]:
        """One that is begun within another is part of that."""

    def close(self) -> None: ...
