"""Who may decide a request, under the current settings."""

from bot.desk.services import Services
from bot.people.directory import Person, Roster
from bot.store.requests import Request
from config.approvals import Gate
from config.collections import Collection


def gate_of(services: Services, request: Request) -> Gate | None:
    """None when the collection or tool is no longer behind approvers."""
    if request.collection is None:
        return services.settings.approvals.tools.get(request.tool)
    collection = services.settings.collections.get(request.collection)
    return collection if collection and collection.restricted else None


def grant_days_of(services: Services, request: Request) -> int | None:
    gate = gate_of(services, request)
    return gate.grant_days if isinstance(gate, Collection) else None


async def may_decide(services: Services, person: Person, request: Request) -> bool:
    """The one check behind every button, form and typed decision."""
    eligible = await _eligible(services, person, request)
    return eligible and await services.people.is_among(person, _named(services, request))


async def approvers_of(services: Services, request: Request) -> Roster:
    roster = await services.people.roster(_named(services, request))
    roster.people = [p for p in roster.people if await _eligible(services, p, request)]
    return roster


def _named(services: Services, request: Request) -> list[str]:
    gate = gate_of(services, request) or Gate()
    return [*gate.approvers, *(gate.backup_approvers if request.escalated else ())]


async def _eligible(services: Services, person: Person, request: Request) -> bool:
    gate = gate_of(services, request)
    if isinstance(gate, Collection) and not gate.shown_on(person.platform):
        return False
    return not await services.people.may_be(person, request.asker, request.asker_key)
