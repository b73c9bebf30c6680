"""Changes a question. Of two changes at once, the first wins and the second does nothing."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.database import Session
from bot.store.escalations import UNOWNED, Escalation, EscalationEvent, Kind, change_unless_changed
from bot.store.gaps import move_assigned_gap

SYNC = JobKind("sync escalation", str)


async def change(
    services: Services,
    db: Session,
    seen: Escalation,
    kind: Kind | None = None,
    people: Sequence[Person] = (),
    text: str = "",
    **values: Any,
) -> Escalation | None:
    """Apply `values` if it still is as it was seen, and have its cards follow.

    `people` are the one who does this, or those who are reminded.
    """
    now = services.now()
    if changed := await change_unless_changed(db, seen, values | {"changed_at": now}):
        named = {person.key: person.name for person in people} or {"": ""}
        for key, name in named.items() if kind else ():
            facts = {"escalation": seen.id, "revision": changed.revision, "made_at": now}
            db.add(EscalationEvent(kind=kind, person=key, name=name, text=text, **facts))
        if "topic" in values:
            await move_assigned_gap(db, seen.id, changed.topic)
        await sync_later(services, db, seen.id)
    return changed


async def sync_later(services: Services, db: Session, id: str) -> None:
    await services.inbox.add(db, SYNC, id, lane=f"escalation:{id}")


def experts_turn(services: Services) -> dict[str, Any]:
    """The values that start the clock for reminders."""
    now, hours = services.now(), services.settings.helpdesk.remind_hours
    return {"waiting_since": now, "due_at": now + timedelta(hours=hours), "closed_at": None}


def back_in_queue(services: Services) -> dict[str, Any]:
    return {"state": "waiting", "asked": None, **UNOWNED, **experts_turn(services)}
