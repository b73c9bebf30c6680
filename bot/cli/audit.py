"""`askdesk audit`."""

import sys
from typing import Any, Literal, get_args

from bot.cli.terminal import print_json, print_text
from bot.desk.csv_text import BYTE_ORDER_MARK, csv_lines
from bot.store.audit import COLUMNS, Action, audit_rows
from bot.store.audit import AuditFilter as AuditFilter
from bot.store.database import open_database
from bot.store.storage import Storage
from config.errors import SetupError
from config.workspace import Workspace

Format = Literal["text", "json", "csv"]


async def audit(workspace: Workspace, wanted: AuditFilter, form: Format, playground: bool) -> None:
    zone = workspace.settings.timezone
    if wanted.action and wanted.action not in get_args(Action):
        raise SetupError(f"--action must be one of {', '.join(get_args(Action))}.")
    if form == "csv":
        sys.stdout.write(BYTE_ORDER_MARK + csv_lines([COLUMNS]))
    async with open_database(Storage.of(workspace, playground)) as database:
        async for rows in audit_rows(database, wanted, zone):
            for row in rows:
                _print(row, form)
    if not playground and Storage.of(workspace, playground=True).desk_file.exists():
        print("The playground keeps a trail of its own: add --playground.", file=sys.stderr)


def _print(row: dict[str, Any], form: Format) -> None:
    if form == "json":
        print_json(row)
    elif form == "csv":
        sys.stdout.write(csv_lines([row.values()]))
    else:
        cells = (", ".join(v) if isinstance(v, tuple) else v for v in row.values())
        print_text(" ".join("  ".join(filter(None, cells)).splitlines()))
