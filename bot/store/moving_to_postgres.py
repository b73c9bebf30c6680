"""Moves the records from SQLite to an empty PostgreSQL database."""

import asyncio
from typing import Any, cast

import psycopg
from sqlalchemy import MetaData, NullPool, create_engine

from agent.checkpoints.store import Checkpoints
from bot.store.migrating import migrate
from bot.store.storage import Storage
from config.errors import SetupError
from knowledge.holds.register import carry_over
from knowledge.table_copy import copy_tables


def move_records(source: Storage, target: Storage) -> None:
    """Goes by the tables that the migrations make, so none can be forgotten. Blocks."""
    for storage in (source, target):
        migrate(storage.url(storage.desk_file))
    try:
        with create_engine(target.url(target.desk_file), poolclass=NullPool).begin() as db:
            (found := MetaData()).reflect(db)
            tables = [t.name for t in found.sorted_tables if t.name != "alembic_version"]
            driver = cast(psycopg.Connection[Any], db.connection.driver_connection)
            copy_tables(source.desk_file, driver, tables)
            if source.restricted_file.exists():
                carry_over(source.restricted_file, db)
        asyncio.run(_move_checkpoints(source, target))
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]  # The rest quotes the row.
        raise SetupError(
            f"database: PostgreSQL did not take the records ({cause}). "
            "Mend that, and restore into a new, empty database."
        ) from None


async def _move_checkpoints(source: Storage, target: Storage) -> None:
    async with (
        Checkpoints.open(source.checkpoints) as old,
        Checkpoints.open(target.checkpoints) as new,
    ):
        await old.copy_to(new)
