"""Keeps the cards of a saved answer true when it changes."""

from functools import partial

from bot.chat.cards import Card
from bot.chat.events import Posted
from bot.desk.card_copies import CardCopies
from bot.desk.languages import language_by_id
from bot.desk.services import Services
from bot.features.learning.saved.cards import saved_card
from bot.store.card_copies import CardCopy
from bot.store.database import set_values
from bot.store.learning import SavedAnswer, card_subject
from config.language import language_of


async def remember_card(
    services: Services, posted: Posted, card: Card, saved: SavedAnswer, holder: str
) -> None:
    """This message now shows the card, or is about to."""
    copies = CardCopies(services, card_subject(saved.id))
    async with services.database.begin() as db:
        if not await copies.showing(db, posted):
            copies.keep(db, card, posted, holder=holder)
        for copy in await copies.showing(db, posted):
            await copies.note_reaction(db, copy, card)
            if not card.form:
                await set_values(db, CardCopy, copy.id, span=(0, saved.revision))


async def forget_card(services: Services, posted: Posted, answer: str) -> None:
    async with services.database.begin() as db:
        for copy in await CardCopies(services, card_subject(answer)).showing(db, posted):
            await db.delete(copy)


async def update_cards(services: Services, saved: SavedAnswer) -> None:
    """One that is in use or cannot be reached is put right when it is next pressed."""

    async def draw(holder: str) -> Card:
        return saved_card(saved, await language_by_id(services, holder, language_of(saved.text)))

    copies = CardCopies(services, card_subject(saved.id))
    for copy in await copies.all():
        if copy.span[1] < saved.revision:
            await copies.refresh(copy, partial(draw, copy.holder or ""), patient=True)
