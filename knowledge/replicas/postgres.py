"""A connection to the shared index's tables. It blocks, and belongs to one thread."""

import select
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from config.errors import SetupError
from knowledge.table_copy import without_nul

SCHEMA = "askdesk_index"
SILENCE = "60s"
"""After so long, a frozen replica loses its connection, and with that its locks."""
PATIENCE = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
"""Unless told, libpq waits many minutes for a server that has vanished."""


class Postgres:
    def __init__(self, address: str) -> None:
        self._options: dict[str, Any] = PATIENCE | conninfo_to_dict(address)
        self._connection: psycopg.Connection[Any] | None = None
        self._name = "askdesk"
        self._in_transaction = self._locked = False

    @property
    def connection(self) -> psycopg.Connection[Any]:
        """A lost one is replaced, unless a lock or a transaction was lost with it."""
        if self._connection is None or (self._may_reconnect and _has_ended(self._connection)):
            self.close()
            self._connection = psycopg.connect(**self._options, autocommit=True)
            self._connection.execute(
                "SELECT set_config('search_path', %s, false),"
                " set_config('idle_in_transaction_session_timeout', %s, false),"
                " set_config('application_name', %s, false)",
                (SCHEMA, SILENCE, self._name),
            )
        return self._connection

    def stay_connected(self) -> None:
        """Costs no round trip while it is."""
        with _explained():
            _ = self.connection

    def go_by(self, name: str) -> None:
        """Others see it in `pg_stat_activity` for as long as this process is connected."""
        self._name = name
        self.run("SELECT set_config('application_name', ?, false)", name)

    def run(self, query: str, *parameters: object) -> list[Any]:
        """Of several statements, which can have no parameters, the last gives the rows."""
        values = list(map(without_nul, parameters)) or None
        with _explained():
            cursor = self.connection.execute(_in_dialect(query), values)
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else []

    def run_for_each(self, query: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            with _explained():
                values = [list(map(without_nul, row)) for row in rows]
                self.connection.cursor().executemany(_in_dialect(query), values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._in_transaction:
            yield
            return
        with _explained(), self.connection.transaction():
            self._in_transaction = True
            try:
                yield
            finally:
                self._in_transaction = False

    @contextmanager
    def locked(self, *, alone: bool, first: str, last: str) -> Iterator[list[Any]]:
        """Hold the writers' lock, and give the rows of `first`. Neither query costs a round trip.

        It outlasts a transaction, because a step may have to commit before it changes the store.
        """
        kind = "" if alone else "_shared"
        try:
            rows = self.run(
                f"SELECT pg_advisory_lock{kind}(hashtext('askdesk index')),"
                f" set_config('idle_session_timeout', '{SILENCE}', false); {first}"
            )
            self._locked = True
            yield rows
        finally:
            try:
                self.run(f"{last}; SELECT pg_advisory_unlock_all(); RESET idle_session_timeout")
            except SetupError:
                self.close()
            self._locked = False

    def interrupt(self) -> None:
        """From another thread: stop waiting for a lock."""
        if self._connection and not self._connection.closed:
            with suppress(psycopg.Error):
                self._connection.cancel_safe(timeout=2)

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @property
    def _may_reconnect(self) -> bool:
        return not (self._in_transaction or self._locked)


def _has_ended(idle: psycopg.Connection[Any]) -> bool:
    """The server says nothing unasked, except that it is closing the connection."""
    if idle.closed:
        return True
    (socket := select.poll()).register(idle, select.POLLIN)
    return bool(socket.poll(0))


@cache
def _in_dialect(query: str) -> str:
    return query.replace("IN ?", "= ANY(?)").replace("?", "%s")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]  # The rest may quote a document.
        raise SetupError(
            f"database: the index in PostgreSQL cannot be used ({cause}). "
            "Check that it runs, this address, and PGPASSWORD."
        ) from None
