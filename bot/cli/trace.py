"""`askdesk trace`."""

from dataclasses import asdict, replace
from typing import Any
from zoneinfo import ZoneInfo

from agent.tracing.trace import Step
from bot.chat.cards import one_line
from bot.cli.terminal import print_json, print_text
from bot.store.database import open_database
from bot.store.storage import Storage
from bot.store.turns import TurnRecord, latest_turns
from config.errors import SetupError
from config.workspace import Workspace

LATEST = 20
TOTALS = ("outcome", "ms", "input_tokens", "output_tokens", "cached_tokens")


async def trace(workspace: Workspace, turn: str | None, json: bool, playground: bool) -> None:
    zone = workspace.settings.timezone
    async with open_database(Storage.of(workspace, playground)) as database, database() as db:
        records = await latest_turns(db, LATEST, turn)
    if turn and not records:
        raise SetupError(
            f"No turn {turn} is on record. `askdesk trace` lists the latest; "
            "add --playground for those of the demo."
        )
    for record in records:
        if json:
            print_json(_as_json(record, zone))
        else:
            print_text(_heading(record, zone))
            if turn:
                print_text("\n".join(_explain(record)))
    if not records and not json:
        print_text("No turns are on record. Add --playground for those of the demo.")


def _steps(record: TurnRecord) -> list[Step]:
    return [replace(step, asked="") if record.withheld else step for step in record.steps]


def _as_json(record: TurnRecord, zone: ZoneInfo) -> dict[str, Any]:
    return {
        "id": record.id,
        "at": record.at.astimezone(zone).isoformat(timespec="seconds"),
        **{name: getattr(record, name) for name in TOTALS},
        "withheld": record.withheld,
        "sources": record.sources,
        "steps": [asdict(step) for step in _steps(record)],
    }


def _heading(record: TurnRecord, zone: ZoneInfo) -> str:
    at = f"{record.at.astimezone(zone):%Y-%m-%d %H:%M:%S}"
    return f"{record.id}  {at}  {record.outcome}  {record.ms:,} ms  {_tokens(record)}"


def _explain(record: TurnRecord) -> list[str]:
    lines = []
    for step in _steps(record):
        what = " ".join(filter(None, (step.kind, step.name, step.purpose and f"({step.purpose})")))
        detail = _tokens(step) if step.kind == "model" else one_line(step.asked)
        lines.append(f"{step.started_ms:>7,} ms  {what}: {step.outcome}, {step.ms:,} ms  {detail}")
        lines += [f"{hit.score:>18.3f}  {hit.source}" for hit in step.hits]
    lines += [f"Cited: {title}" for title in record.sources]
    if record.withheld:
        lines.append("Queries and arguments are withheld: the conversation is private.")
    return [line.rstrip() for line in lines]


def _tokens(of: TurnRecord | Step) -> str:
    return f"{of.input_tokens:,} tokens in ({of.cached_tokens:,} cached), {of.output_tokens:,} out"
