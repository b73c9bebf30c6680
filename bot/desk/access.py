"""Works out what a person may read, from the current settings."""

import asyncio
from collections.abc import Iterable, Set
from dataclasses import replace

from agent.clearance import Clearance, Label
from bot.desk.services import Services
from bot.people.directory import Person
from bot.store.requests import has_grant
from bot.store.turns import grounds_of
from config.collections import Collection
from knowledge.permissions.authority import Employee


def in_room(services: Services, person: Person, has_outsiders: bool) -> Clearance:
    """What everyone in a channel or group may read."""
    outsiders = has_outsiders or person.profile.outsider
    shown = {n: c for n, c in _on_platform(services, person).items() if c.guests or not outsiders}
    return replace(Clearance.over(shown), outsider=outsiders)


async def in_private(services: Services, person: Person) -> Clearance:
    """What this person may read in their DM."""
    anyone = in_room(services, person, has_outsiders=False)
    others = {
        n: c for n, c in _on_platform(services, person).items() if n not in anyone.unrestricted
    }
    rights = await asyncio.gather(*(is_reader(services, person, name) for name in others))
    own = {name: c for (name, c), right in zip(others.items(), rights, strict=True) if right}
    restricted = frozenset(name for name, c in own.items() if c.restricted and not c.quote_only)
    # Not even a reader's model sees a quote-only collection: the desk sends its passages.
    quote_only = {name for name, c in own.items() if c.quote_only}
    return Clearance(
        open=anyone.open | {name for name, c in own.items() if c.open},
        restricted=restricted,
        requestable=(anyone.requestable | quote_only) - restricted,
        per_document=anyone.per_document,
        reader=None if anyone.outsider else _as_employee(person),
        private=True,
        outsider=anyone.outsider,
    )


async def is_reader(services: Services, person: Person, name: str) -> bool:
    collection = _on_platform(services, person).get(name)
    if collection is None:
        return False
    if await services.people.is_among(person, [*collection.readers, *collection.approvers]):
        return True
    if not collection.grant_days or (person.profile.outsider and not collection.guests):
        return False
    return await services.database.read(has_grant, person.names, name, services.now())


async def may_draw_on(services: Services, clearance: Clearance, label: Label) -> bool:
    """Whether the model may still be shown a conversation that has seen all this."""
    quote_only = (name for name, c in services.settings.collections.items() if c.quote_only)
    return label.released.isdisjoint(quote_only) and await clearance.covers(
        label, services.knowledge, ask_services=True
    )


def unrestricted_for(services: Services, person: Person) -> frozenset[str]:
    """The collections that would answer this person in a channel of employees."""
    return in_room(services, person, has_outsiders=False).unrestricted


async def readable_by_everyone(
    services: Services, viewer: Person, sources: Iterable[str]
) -> dict[str, str]:
    """Those that every employee on the viewer's platform may read now, with their collections.

    Where others than an asker look, show nothing of a document that is not among these.
    """
    collections, among = unrestricted_for(services, viewer), set(sources)
    return await services.knowledge.readable(collections, among=among) if among else {}


async def repeatable(services: Services, collections: Set[str], turns: Set[str]) -> set[str]:
    """The turns whose answers may still be shown to others than their askers.

    What a model wrote may hold anything that it had been shown, cited or not. So every employee
    must be able to read all of that now, within these unrestricted collections.
    """
    shown = {
        turn: {*grounds.seen_earlier, *(passage.source for passage in grounds.passages)}
        for turn, grounds in (await services.database.read(grounds_of, turns)).items()
        if grounds.seen_earlier is not None and collections >= set(grounds.collections)
    }
    among = set().union(*shown.values())
    readable = await services.knowledge.readable(collections, among=among) if among else {}
    return {turn for turn, sources in shown.items() if readable.keys() >= sources}


def _as_employee(person: Person) -> Employee:
    emails = frozenset(name for name in person.names if "@" in name)
    return Employee(emails, accounts=person.names - emails)


def _on_platform(services: Services, person: Person) -> dict[str, Collection]:
    collections = services.settings.collections
    return {name: c for name, c in collections.items() if c.shown_on(person.platform)}
