"""Who may add to a collection."""

from collections.abc import Sequence

from bot.desk.feature import Refusal
from bot.desk.services import Services
from bot.people.directory import Person
from config.texts import COMMA, Text, learning


async def writable_collections(services: Services, person: Person) -> list[str]:
    """The open collections that this person is an expert of. For an admin, all of them."""
    settings = services.settings
    return [
        name
        for name, collection in settings.collections.items()
        if collection.open
        and collection.shown_on(person.platform)
        and await services.people.is_among(person, [*collection.experts, *settings.admins])
    ]


async def insist_on_author(services: Services, person: Person, *wanted: str) -> list[str]:
    """As `writable_collections`, which must not be empty and must include those `wanted`."""
    if not (writable := await writable_collections(services, person)):
        raise Refusal(learning.EXPERTS_ONLY)
    if not set(wanted).issubset(writable):
        raise Refusal(choose_among(writable))
    return writable


def choose_among(collections: Sequence[str]) -> Text:
    en, zh = (
        learning.CHOOSE_COLLECTION.filled(names=comma.join(collections))
        for comma in (COMMA.en, COMMA.zh)
    )
    return Text(en.en, zh.zh)
