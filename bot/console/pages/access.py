"""Who is asking for what, who has done what, and who may read what. Never any of the content."""

from collections.abc import AsyncIterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import get_args

from aiohttp import web

from bot.console.page_context import PAGE_SIZE, PageContext, route
from bot.desk.access import in_private, is_reader, readable_by_everyone
from bot.desk.feature import Refusal
from bot.people.directory import Person
from bot.store.audit import COLUMNS, Action, AuditFilter, audit_page, audit_rows
from bot.store.pages import page_of
from bot.store.requests import OPEN, open_or_granted
from config.texts import Text
from config.texts.console import access as texts

MOST_ACCOUNTS = 4


@route("GET", "/access")
async def requests(context: PageContext) -> web.Response:
    current = await context.services.database.read(open_or_granted, context.services.now())
    page = page_of(current, context.page_number, 2 * PAGE_SIZE)
    pending = [request for request in page.items if request.state in OPEN]
    grants = [request for request in page.items if request.state not in OPEN]
    return await context.page("requests", t=texts, page=page, pending=pending, grants=grants)


@route("GET", "/access/audit")
async def trail(context: PageContext) -> web.Response:
    wanted, zone = _audit_filter(context), context.services.settings.timezone
    async with context.services.database() as db:
        page = await audit_page(db, wanted, zone, context.page_number, 2 * PAGE_SIZE)
    visible = await context.visible(source for entry in page.items for source in entry.documents)
    actions = {action: texts.ACTIONS.get(action, action) for action in get_args(Action)}
    return await context.page("audit", t=texts, page=page, visible=visible, actions=actions)


@route("GET", "/access/audit.csv")
async def export_trail(context: PageContext) -> web.StreamResponse:
    services, wanted = context.services, _audit_filter(context)

    async def batches() -> AsyncIterator[list[Sequence[object]]]:
        yield [COLUMNS]
        async for rows in audit_rows(services.database, wanted, services.settings.timezone):
            visible = await context.visible(source for row in rows for source in row["documents"])
            for row in rows:
                row["documents"] = tuple(filter(visible.__contains__, row["documents"]))
            yield [list(row.values()) for row in rows]

    return await context.spreadsheet("audit", batches())


@route("GET", "/access/person")
async def person(context: PageContext) -> web.Response:
    name = context.optional("person", 200)
    roster = await context.services.people.roster(
        [name.lower() if "@" in name else name] * bool(name)
    )
    accounts = [(one, await _rights(context, one)) for one in roster.people[:MOST_ACCOUNTS]]
    return await context.page("person", t=texts, name=name, accounts=accounts, roster=roster)


async def _rights(context: PageContext, person: Person) -> dict[str, tuple[Text, str]]:
    """For each collection, what their DM is answered from, and a tone to show that in."""
    services, rights = context.services, {}
    clearance = await in_private(services, person)
    for name, collection in services.settings.collections.items():
        if name in clearance.open:
            rights[name] = texts.READS_OPEN, "good"
        elif name in clearance.per_document:
            own = await services.knowledge.readable([name], clearance.reader)
            limited = len(own.keys() - await readable_by_everyone(services, person, own))
            rights[name] = texts.READS_SOME.filled(count=len(own), limited=limited), "accent"
        elif await is_reader(services, person, name):
            named = [*collection.readers, *collection.approvers]
            by_name = await services.people.is_among(person, named)
            rights[name] = texts.READS_AS_NAMED if by_name else texts.READS_BY_GRANT, "attention"
        else:
            rights[name] = texts.MAY_ASK if name in clearance.requestable else texts.NOTHING, ""
    return rights


def _audit_filter(context: PageContext) -> AuditFilter:
    def midnight(name: str, days_later: int = 0) -> datetime | None:
        if not (written := context.optional(name)):
            return None
        try:
            day = date.fromisoformat(written)
        except ValueError:
            raise Refusal(texts.BAD_DATE) from None
        # The first and last days of the calendar have no room for a time zone.
        day = min(max(day, date(1970, 1, 1)), date(9000, 1, 1))
        return datetime.combine(day + timedelta(days_later), time())

    words = map(context.optional, ("person", "subject", "action", "request"))
    person, subject, action, request = words
    return AuditFilter(person, subject, action, request, midnight("since"), midnight("until", 1))
