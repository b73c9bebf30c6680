"""What a person may manage in the console."""

from dataclasses import dataclass

from bot.people.directory import People, Person
from config.settings import Settings


@dataclass(frozen=True)
class ConsoleRole:
    admin: bool
    collections: frozenset[str]
    """Those that they look after. Never a restricted one."""


async def role_of(people: People, settings: Settings, person: Person) -> ConsoleRole | None:
    """The console shows what every employee may read, so a guest has no role, even if named."""
    if person.profile.outsider:
        return None
    shown = {
        name: collection
        for name, collection in settings.collections.items()
        if not collection.restricted and collection.shown_on(person.platform)
    }
    if await people.is_among(person, settings.admins):
        return ConsoleRole(True, frozenset(shown))
    own = [name for name, c in shown.items() if await people.is_among(person, c.experts)]
    return ConsoleRole(False, frozenset(own)) if own else None
