"""Who answers which topic, under the current settings. A topic is a collection with experts."""

from collections.abc import Sequence

from bot.desk.services import Services
from bot.people.directory import Person, Roster
from bot.store.escalations import Escalation
from config.base import Platform


def experts_of(services: Services, topic: str) -> Sequence[str]:
    collection = services.settings.collections.get(topic)
    return collection.experts if collection else ()


def topics_on(services: Services, platform: Platform) -> list[str]:
    collections = services.settings.collections
    return [n for n, c in collections.items() if c.experts and c.shown_on(platform)]


def is_owner(person: Person, escalation: Escalation) -> bool:
    return escalation.owner in person.names


async def topics_of(services: Services, person: Person) -> list[str]:
    """Those that this person is an expert of."""
    return [
        topic
        for topic in topics_on(services, person.platform)
        if await services.people.is_among(person, experts_of(services, topic))
    ]


async def may_work_on(services: Services, person: Person, escalation: Escalation) -> bool:
    """The one check behind every button and page of an expert's."""
    topic, names = escalation.topic, [*_admins_of(services, escalation)]
    if topic in topics_on(services, person.platform):
        names += experts_of(services, topic)
    return escalation.state != "draft" and await services.people.is_among(person, names)


async def expert_roster(services: Services, escalation: Escalation) -> Roster:
    roster = await services.people.roster(experts_of(services, escalation.topic))
    topic = escalation.topic
    roster.people = [p for p in roster.people if topic in topics_on(services, p.platform)]
    return roster


async def admin_roster(services: Services, escalation: Escalation) -> Roster:
    return await services.people.roster(_admins_of(services, escalation))


def responsible(
    escalation: Escalation, experts: Sequence[Person], admins: Sequence[Person]
) -> list[Person]:
    """Its owner, or else every expert but its asker."""
    if escalation.owner:
        return list({p.id: p for p in (*experts, *admins) if is_owner(p, escalation)}.values())
    return [person for person in experts if not person.is_asker_of(escalation)]


def _admins_of(services: Services, escalation: Escalation) -> Sequence[str]:
    return () if escalation.experts_only else services.settings.admins
