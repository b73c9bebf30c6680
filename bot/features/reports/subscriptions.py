"""Sends subscribers each month's report."""

import logging
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from agent.phrases.months import Month
from bot.chat.events import Message
from bot.chat.protocol import ChatError, Refused
from bot.desk.context import INCOMING, Incoming, MessageContext
from bot.desk.services import Services
from bot.features.reports.call import park_report
from bot.features.reports.usage import usage_of, zone_of
from bot.jobs.inbox import digest
from bot.logs import log_failure
from bot.people.directory import Person
from bot.store.database import insert_new
from bot.store.subscriptions import Subscription
from config.texts import reports

log = logging.getLogger(__name__)

DAYTIME = range(9, 18)
LOOK_AGAIN = timedelta(minutes=30)
MOST_A_TICK = 50
"""Each report is a model call, and people's questions must get through meanwhile."""


async def subscribe(services: Services, context: MessageContext) -> Month | None:
    """The first month that will be sent. None if they had subscribed already."""
    usage = await usage_of(services, context.person)
    awaited = usage.history is not None and usage.current - 1 not in usage.months
    first = usage.current - 1 if awaited else usage.current
    key, where = context.person.key, {"account": context.person.id, "language": context.language}
    async with services.database.begin() as db:
        start = {"next_month": str(first), "check_at": services.now()}
        if await insert_new(db, Subscription, person=key, **where, **start):
            return first
        await db.execute(update(Subscription).filter_by(person=key).values(where))
    return None


async def unsubscribe(services: Services, person: Person) -> bool:
    theirs = Subscription.person.in_(person.names) | (Subscription.account == person.id)
    async with services.database.begin() as db:
        ended = await db.execute(delete(Subscription).where(theirs).returning(Subscription.person))
        return bool(ended.all())


async def send_due(services: Services) -> None:
    due = select(Subscription).where(Subscription.check_at <= services.now())
    async with services.database() as db:
        found = (await db.scalars(due.order_by(Subscription.check_at).limit(MOST_A_TICK))).all()
    for subscription in found:
        # Put off first, so that one subscription that fails cannot hold up those behind it.
        await _put_off(services, subscription, services.now() + LOOK_AGAIN)
        try:
            person = await services.people.get(subscription.account)
        except ChatError as error:
            log_failure(log, "A subscriber is unknown", error)
            if isinstance(error, Refused):
                await _put_off(services, subscription, services.now() + timedelta(days=1))
            continue
        if not await _serve(services, subscription, person):
            return


async def _serve(services: Services, subscription: Subscription, person: Person) -> bool:
    """Returns False if the records cannot be read, for anyone."""
    if person.profile.outsider:
        await unsubscribe(services, person)
        return True
    zone, first = zone_of(services, person), Month.from_iso(subscription.next_month)
    earliest = max(services.now().astimezone(zone), (first + 1).start(zone))
    if earliest.hour not in DAYTIME or earliest > services.now():
        morning = earliest.replace(hour=DAYTIME.start, minute=0, second=0, microsecond=0)
        await _put_off(services, subscription, morning + timedelta(earliest.hour >= DAYTIME.stop))
        return True
    usage = await usage_of(services, person)
    for month in usage.months:
        if first <= month < usage.current:
            await _queue(services, subscription, person, month)
    return not usage.unreadable


async def _queue(
    services: Services, subscription: Subscription, person: Person, month: Month
) -> None:
    """The job holds the month alone. The figures are read when it runs."""
    once, language, dm = f"report:{person.key}:{month}", subscription.language, person.dm
    text = f"{reports.REPORT_USAGE(language).split()[0]} {month}"
    resume = await park_report(services, f"fork:{digest(once)}:0", text, str(month), language)
    message = Message(digest(once), dm, person.profile.id, text, services.now())
    sent = update(Subscription).filter_by(person=subscription.person)
    async with services.database.begin() as db:
        still = await db.scalar(
            sent.values(next_month=str(month + 1)).returning(Subscription.person)
        )
        if still:
            incoming, lane = Incoming(message, resume=resume), dm.conversation
            await services.inbox.add(
                db, INCOMING, incoming, queue=dm.platform, lane=lane, once=once, person=person.id
            )
            return
    await services.agent.checkpoints.forget(resume.fork)


async def _put_off(services: Services, subscription: Subscription, until: datetime) -> None:
    async with services.database.begin() as db:
        theirs = update(Subscription).filter_by(person=subscription.person)
        await db.execute(theirs.values(check_at=until))
