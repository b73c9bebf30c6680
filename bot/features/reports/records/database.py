"""Records in the company's own database, fetched one person at a time."""

import asyncio
from datetime import datetime
from decimal import Decimal

from sqlalchemy import Engine, NullPool, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from bot.features.reports.records.by_person import RecordsByPerson, RowProblem, UsageHistory
from bot.features.reports.records.identity import RecordKeys
from config.base import platform_settings
from config.errors import SetupError
from config.workspace import Workspace
from knowledge.readers.tables import Row, Sheet

PARAMETERS = ("email", *platform_settings(), "employee_number")
MOST_ROWS = 2000
MOST_SECONDS = 20


class DatabaseDown(SetupError):
    """May pass by itself, so it is no reason not to start."""


class RecordsQuery:
    def __init__(self, workspace: Workspace, query: str, twins: frozenset[str]) -> None:
        settings = workspace.settings.reports
        self._settings = settings.model_copy(update={"decimal": settings.decimal or "."})
        self._zone = workspace.settings.timezone
        self._twins = twins
        self._query = text(query)
        self._parameters = set(self._query.compile().params)
        if not self._parameters or not self._parameters <= set(PARAMETERS):
            raise SetupError(
                "reports.query must pick one person's rows, as in WHERE email = :email. "
                f"Its parameters can be :{', :'.join(PARAMETERS)}."
            )
        self._engine = _engine(workspace, settings.url_env)

    async def check(self) -> list[RowProblem]:
        """Runs the query for nobody, which shows its columns."""
        await self._ledger(RecordKeys())
        return []

    async def history(self, who: RecordKeys) -> UsageHistory:
        # The ledger matches the person again, so a wrong WHERE cannot show a colleague's rows.
        ledger = await self._ledger(who)
        history = ledger.history(who)
        history.problems += ledger.problems
        return history

    async def _ledger(self, who: RecordKeys) -> RecordsByPerson:
        try:
            return await asyncio.wait_for(asyncio.to_thread(self._fetch, who), MOST_SECONDS)
        except TimeoutError:
            raise DatabaseDown(
                f"reports.query takes over {MOST_SECONDS} seconds. Index the column that it "
                "filters on, and check that the database is up."
            ) from None

    def _fetch(self, who: RecordKeys) -> RecordsByPerson:
        """Through the dialect's blocking driver, since many databases have no other."""
        try:
            connection = self._engine.connect()
        except DBAPIError as error:
            raise DatabaseDown(
                f"reports.query: the database does not answer ({type(error.orig).__name__}). "
                f"Check {self._settings.url_env}, and that the database is up."
            ) from None
        known = dict(who.ids, email=who.email, employee_number=who.employee_number)
        values = {name: known.get(name) or None for name in self._parameters}
        try:
            with connection:  # Never committed.
                result = connection.execute(self._query, values)
                header = list(result.keys()) if result.returns_rows else []
                found = result.fetchmany(MOST_ROWS + 1) if header else []
        except DBAPIError as error:
            # With a person's rows at hand, the database's message may quote them.
            cause = type(error.orig).__name__ if who.names else str(error.orig).partition("\n")[0]
            raise SetupError(f"reports.query fails: {cause}. Correct the query.") from None
        if len(found) > MOST_ROWS:
            raise SetupError(
                f"reports.query gives over {MOST_ROWS} rows. Give one person's, one a month."
            )
        rows = [Row(n, list(map(self._cell, row))) for n, row in enumerate(found, 1)]
        source = f"reports.query for {who.email or min(who.names)}" if who.names else "the query"
        sheet = Sheet("query", [], header, rows, [""] * len(header))
        return RecordsByPerson(source, [sheet], self._settings, self._twins)

    def _cell(self, value: object) -> str:
        if isinstance(value, datetime) and value.tzinfo:
            value = value.astimezone(self._zone)
        if isinstance(value, float | Decimal):
            plain = f"{Decimal(f'{value:.15g}').normalize():f}"
            return plain.replace(".", self._settings.decimal or ".")
        return "" if value is None else str(value).strip()


def _engine(workspace: Workspace, variable: str) -> Engine:
    try:
        url = make_url(workspace.secret(variable, "reports.query"))
        if url.get_backend_name() == "sqlite":
            url = url.set(database=str(file := workspace.path(url.database or "")))
            if not file.is_file():
                raise SetupError(f"{variable}: there is no database at {file}. Correct the path.")
        engine = create_engine(url, poolclass=NullPool, hide_parameters=True)
    except ImportError as error:
        raise SetupError(f"{variable} needs the driver {error.name}. Install it.") from None
    except (ArgumentError, ValueError):
        raise SetupError(
            f"{variable} is no database address. Write it like postgresql://user:password@host/name."
        ) from None
    if engine.dialect.is_async:
        raise SetupError(f"{variable}: leave +{engine.driver} out of the address.")
    return engine
