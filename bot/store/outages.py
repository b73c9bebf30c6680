"""What it looks like when the database is away or the disk is full."""

import os
import shutil
import sqlite3
from pathlib import Path
from tempfile import TemporaryFile

import psycopg
from sqlalchemy import exc

DatabaseError = exc.DBAPIError
"""Any refusal by the database, for an outage or for damage."""
STORAGE_ERRORS = (
    exc.OperationalError,
    exc.InterfaceError,
    exc.TimeoutError,
    # The checkpointers use the drivers directly.
    sqlite3.OperationalError,
    psycopg.OperationalError,
)
LEAST_ROOM = 8 * 2**20
"""About what SQLite's logs take between their checkpoints."""


def means_full(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)
    full = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
    return (
        isinstance(cause, psycopg.errors.DiskFull) or getattr(cause, "sqlite_errorcode", 0) in full
    )


def disk_trouble(folder: Path) -> str:
    """Why nothing more can be stored there, if so. It tries, since free space shows no quota."""
    try:
        if shutil.disk_usage(folder).free < LEAST_ROOM:
            return "The disk is full. Make room on it."
        with TemporaryFile(dir=folder, buffering=0) as file:
            file.write(os.urandom(4096))
    except OSError as error:
        return f"The disk cannot be written to ({error.strerror})."
    return ""
