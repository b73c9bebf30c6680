"""`askdesk audit`."""

import asyncio
import csv
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Literal, get_args
from zoneinfo import ZoneInfo

from bot.cli.common import print_json, print_text, start
from bot.store.audit import COLUMNS, Action, audit_rows
from bot.store.audit import AuditFilter as AuditFilter
from bot.store.database import open_database
from bot.store.storage import Storage
from config.errors import SetupError


def audit(
    root: Path, wanted: AuditFilter, form: Literal["text", "json", "csv"], playground: bool
) -> None:
    workspace = start(root)
    zone = workspace.settings.timezone
    if wanted.action and wanted.action not in get_args(Action):
        raise SetupError(f"--action must be one of {', '.join(get_args(Action))}.")
    sheet = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL)

    async def run() -> None:
        if form == "csv":
            sys.stdout.write("\ufeff")  # Without it, Excel misreads Chinese.
            sheet.writerow(COLUMNS)
        async for row in _rows(Storage.of(workspace, playground), wanted, zone):
            row["at"] = row["at"].astimezone(zone).isoformat(timespec="seconds")
            cells = [", ".join(v) if isinstance(v, tuple) else v for v in row.values()]
            if form == "json":
                print_json(row)
            elif form == "csv":
                sheet.writerow(map(_inert, cells))
            else:
                print_text(" ".join("  ".join(filter(None, cells)).splitlines()))

    asyncio.run(run())
    if not playground and Storage.of(workspace, playground=True).desk_file.exists():
        print("The playground keeps a trail of its own: add --playground.", file=sys.stderr)


async def _rows(storage: Storage, wanted: AuditFilter, zone: ZoneInfo) -> AsyncIterator[Any]:
    async with open_database(storage) as database, database() as db:
        async for row in audit_rows(db, wanted, zone):
            yield row


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return (
        f"'{cell}"
        if cell.lstrip().startswith((*"=+-@＝＋－＠",)) or cell[:1] in ("\t", "\r")
        else cell
    )
