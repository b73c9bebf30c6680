"""Keeps every copy of a card true, whatever it shows."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from bot.chat.cards import Card
from bot.chat.events import Place, Posted
from bot.chat.protocol import ChatError, Unreachable
from bot.desk.services import Services
from bot.logs import log_failure
from bot.store.card_copies import CardCopy
from bot.store.confirmations import Confirmation
from bot.store.database import Session, set_values
from bot.store.escalations import Escalation
from bot.store.jobs import digest
from bot.store.requests import Request

log = logging.getLogger(__name__)

REACTION = timedelta(seconds=10)
"""By then, the reaction to a click has landed."""
TYPING = timedelta(minutes=30)
_EXPECTED = "?"
"""Before the digest of a reaction, which a crash or the platform may lose without a word."""


class CardCopies:
    """Those of one subject. Whoever changes it queues a job, in its own lane, that calls these."""

    def __init__(self, services: Services, subject: str) -> None:
        self._services = services
        self._subject = subject
        self.complete = True
        """If not, a platform was down or a card was in use, and the job must come again."""

    async def all(self) -> list[CardCopy]:
        return list(await self._services.database.read(CardCopy.having, subject=self._subject))

    async def showing(self, db: Session, posted: Posted) -> list[CardCopy]:
        """Those that this message is."""
        return [
            copy
            for copy in await CardCopy.having(db, subject=self._subject)
            if copy.posted == posted
        ]

    def keep(self, db: Session, card: Card, posted: Posted, **values: Any) -> None:
        db.add(CardCopy(subject=self._subject, posted=posted, shows=_digest(card), **values))

    async def post(
        self, place: Place, card: Card, key: str, since: datetime | None, **values: Any
    ) -> bool:
        """Returns whether it arrived. `since` is as in `Chat.post`."""
        if (chat := self._services.chats.get(place.platform)) is None:
            return False
        try:
            posted = await chat.post(place, card, digest(f"{self._subject}:{key}"), since)
        except ChatError as error:
            self._note(error, "sent")
            return False
        async with self._services.database.begin() as db:
            self.keep(db, card, posted, **values)
        return True

    async def refresh(
        self, copy: CardCopy, draw: Callable[[], Awaitable[Card]], *, patient: bool = False
    ) -> None:
        """Make it show what `draw` gives, which may also set `withheld`.

        If `patient`, wait for whoever is typing in it.
        """
        services = self._services
        if (chat := services.chats.get(copy.posted.platform)) is None:
            self.complete = False
            return
        try:
            card = await draw()
            if (shows := _digest(card)) == copy.shows:
                return
            if patient and await self._in_use(copy):
                self.complete = False
                return
            await chat.update(copy.posted, card)
        except ChatError as error:
            self._note(error, "updated")
            return
        async with services.database.begin() as db:
            row = await db.get(CardCopy, copy.id) or copy
            # The reaction to a click may yet land on top of this, with what was true before.
            recent = row.clicked_at and services.now() < row.clicked_at + REACTION
            unsure = recent and row.shows != _EXPECTED + shows
            row.shows, row.withheld, row.has_form = "" if unsure else shows, copy.withheld, False
        self.complete &= not unsure

    async def note_whether_behind(self, row: Confirmation | Escalation | Request) -> None:
        """On the subject's row, by which a tick knows to queue the job again."""
        if row.cards_behind == self.complete:
            async with self._services.database.begin() as db:
                await set_values(db, type(row), row.id, cards_behind=not self.complete)

    async def clicked(self, posted: Posted) -> CardCopy | None:
        # A very quick click can come before the card is on record.
        for wait in (0.05, 0.25, 0):
            if known := await self._services.database.read(self.showing, posted):
                return known[0]
            await asyncio.sleep(wait)
        return None

    async def note_reaction(self, db: Session, copy: CardCopy, card: Card | None = None) -> None:
        """The reaction to a click is about to redraw it, with this card if that is known."""
        values: dict[str, Any] = {"clicked_at": self._services.now(), "has_form": False}
        if card and not card.form:
            values["shows"] = _EXPECTED + _digest(card)
        elif card and not self._services.chats[copy.posted.platform].has_dialogs:
            values |= {"shows": _digest(replace(card, form=None)), "has_form": True}
        await set_values(db, CardCopy, copy.id, **values)

    async def _in_use(self, copy: CardCopy) -> bool:
        row = await self._services.database.get(CardCopy, copy.id) or copy
        return bool(
            row.has_form and row.clicked_at and self._services.now() < row.clicked_at + TYPING
        )

    def _note(self, error: ChatError, what: str) -> None:
        log_failure(log, f"A card of {self._subject} was not {what}", error)
        self.complete &= not isinstance(error, Unreachable)


def _digest(card: Card) -> str:
    return digest(repr(card))
