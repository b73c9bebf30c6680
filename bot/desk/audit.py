"""Writes the audit trail."""

from typing import Any

from bot.desk.services import Services
from bot.people.directory import Person
from bot.store.audit import Action, AuditEntry
from bot.store.requests import Request


def audit_entry(
    services: Services,
    action: Action,
    person: Person | None,
    request: Request | None = None,
    **details: Any,
) -> AuditEntry:
    who = {"person": person.id, "name": person.name, "email": person.email} if person else {}
    what = {"request": request.id, "subject": request.subject} if request else {}
    return AuditEntry(at=services.now(), action=action, **who, **what, **details)
