"""Short messages that the desk sends of its own accord, durably."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from bot.chat.cards import Card
from bot.chat.events import Place
from bot.chat.protocol import Refused
from bot.desk.feature import Feature, on_job
from bot.desk.languages import language_by_id, language_for
from bot.desk.reply import Reply
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.logs import log_failure
from bot.people.directory import split_id
from bot.store.database import Session
from bot.store.jobs import Job
from config.language import Language
from config.texts import Text

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Notice:
    place: Place
    card: Card


NOTICE = JobKind("notice", Notice)


async def notify(services: Services, db: Session, place: Place, card: Card, once: str) -> None:
    """The card waits in the inbox, so it must hold no restricted text."""
    once = f"notice:{once}:{place.conversation}"
    await services.inbox.add(db, NOTICE, Notice(place, card), queue=place.platform, once=once)


async def notify_hourly(
    services: Services, db: Session, place: Place, card: Card, once: str
) -> None:
    """Within an hour of the clock, only the first place hears it."""
    once = f"notice:{once}:{services.now():%F %H}"
    await services.inbox.add(db, NOTICE, Notice(place, card), queue=place.platform, once=once)


async def notify_person(
    services: Services, person: str, text: Text, once: str, usual: Language = "en"
) -> None:
    """By DM, in their own language where that is known."""
    language = await language_by_id(services, person, usual)
    card = Card(text=text(language), language=language)
    async with services.database.begin() as db:
        await notify(services, db, Place.dm(*split_id(person)), card, once)


async def notify_admins(services: Services, card: Callable[[Language], Card], once: str) -> bool:
    """Returns False if some may have been missed, because a platform was down."""
    roster = await services.people.roster(services.settings.admins)
    for admin in roster.people:
        language = await language_for(services, admin)
        async with services.database.begin() as db:
            await notify(services, db, admin.dm, card(language), once)
    return not roster.incomplete


class Notices(Feature):
    @on_job(NOTICE)
    async def _send(self, job: Job, notice: Notice) -> None:
        try:
            await Reply(self.services, job, notice.place).send(notice.card)
        except Refused as error:
            log_failure(log, "A notice was refused", error)
