"""The records that a workspace's settings name."""

import asyncio
from pathlib import Path

from bot.features.reports.records.by_person import RowProblem
from bot.features.reports.records.database import RecordsQuery
from bot.features.reports.records.file import RecordsFile
from bot.features.reports.records.identity import name_in, spellings
from bot.people.people_file import read_people
from config.errors import SetupError
from config.workspace import Workspace

Records = RecordsFile | RecordsQuery

_opened: dict[Path, tuple[Workspace, Records | None]] = {}


async def check_records(workspace: Workspace) -> list[RowProblem]:
    """The ambiguous and duplicate rows. Raises `SetupError` if no report could be made."""
    records = await records_of(workspace)
    return await records.check() if records else []


async def records_of(workspace: Workspace) -> Records | None:
    """Kept until the settings are loaded again, so that a check and the reports share one read."""
    opened_for, records = _opened.get(workspace.root, (None, None))
    if opened_for is not workspace:
        records = await asyncio.to_thread(_open, workspace)
        _opened[workspace.root] = workspace, records
    return records


def _open(workspace: Workspace) -> Records | None:
    settings = workspace.settings.reports
    if settings.records:
        # Links stay unresolved: a mounted file is often replaced by moving one.
        path = workspace.root / Path(settings.records).expanduser()
        return RecordsFile(path, settings, _twins(workspace))
    return RecordsQuery(workspace, settings.query, _twins(workspace)) if settings.query else None


def _twins(workspace: Workspace) -> frozenset[str]:
    """Employee numbers such as 007 and 7, where both are someone's."""
    owners: dict[str, str] = {}
    for record in read_people(workspace):
        if not (record.names and (number := name_in(record.employee_number))):
            continue
        who = record.email or min(record.names)
        if (owner := owners.setdefault(number, who)) != who:
            raise SetupError(
                f"people: {owner} and {who} have the same employee number, and would see each "
                "other's reports. Correct the number or, if they are one person, join their rows."
            )
    alike = (written for written in spellings(owners).values() if len(written) > 1)
    return frozenset().union(*alike)
