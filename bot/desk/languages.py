"""Which language to address a person in."""

from bot.chat.protocol import ChatError
from bot.desk.services import Services
from bot.people.directory import Person
from bot.store.conversations import Contact
from bot.store.database import insert_new, set_values
from config.language import Language, language_of


async def language_for(services: Services, person: Person, default: Language = "en") -> Language:
    """That of their last question, else of their profile."""
    return await _last_used(services, person) or person.profile.language or default


async def language_by_id(services: Services, person: str, default: Language) -> Language:
    try:
        return await language_for(services, await services.people.get(person), default)
    except ChatError:
        return default


async def language_of_question(services: Services, person: Person, question: str) -> Language:
    last = await _last_used(services, person)
    language = language_of(question, default=last or person.profile.language or "en")
    if language != last:
        await use_language(services, person, language)
    return language


async def use_language(services: Services, person: Person, language: Language) -> None:
    """Until they ask in the other."""
    async with services.database.begin_shared() as db:
        if not await insert_new(db, Contact, id=person.id, key=person.key, language=language):
            await set_values(db, Contact, person.id, language=language)


async def _last_used(services: Services, person: Person) -> Language | None:
    contact = await services.database.get(Contact, person.id)
    return contact.language if contact else None
