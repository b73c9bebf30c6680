"""Short messages that the desk sends of its own accord, durably."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from bot.chat.cards import Card
from bot.chat.events import Place
from bot.chat.protocol import Refused
from bot.desk.feature import Feature, on_job
from bot.desk.languages import language_for
from bot.desk.reply import Reply
from bot.desk.services import Services
from bot.jobs.inbox import JobKind
from bot.logs import log_failure
from bot.people.directory import Roster
from bot.store.database import Session
from bot.store.jobs import Job
from config.language import Language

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


async def notify_now(services: Services, place: Place, card: Card, once: str) -> None:
    """In a transaction of its own."""
    async with services.database.begin() as db:
        await notify(services, db, place, card, once)


async def notify_roster(
    services: Services, roster: Roster, card: Callable[[Language], Card], once: str
) -> bool:
    """By DM, each in their language. Returns False if some may have been missed, in an outage."""
    for person in roster.people:
        await notify_now(services, person.dm, card(await language_for(services, person)), once)
    return not roster.incomplete


async def notify_admins(services: Services, card: Callable[[Language], Card], once: str) -> bool:
    admins = await services.people.roster(services.settings.admins)
    return await notify_roster(services, admins, card, once)


class Notices(Feature):
    @on_job(NOTICE)
    async def _send(self, job: Job, notice: Notice) -> None:
        try:
            await Reply(self.services, job, notice.place).send(notice.card)
        except Refused as error:
            log_failure(log, "A notice was refused", error)
