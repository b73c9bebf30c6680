"""`subscribe` and `unsubscribe`, and the sending of each month's report."""

import logging
from datetime import datetime, timedelta

from agent.checkpoints.paused import Fork
from agent.phrases.months import Month
from bot.chat.events import Message
from bot.chat.protocol import ChatError, Refused
from bot.desk.context import Incoming, MessageContext
from bot.desk.feature import Command, Feature, Refusal, on_command
from bot.desk.services import Services
from bot.features.reports.personal import park_report
from bot.features.reports.usage import usage_of
from bot.logs import log_failure
from bot.people.directory import Person
from bot.people.offices import zone_of
from bot.store.database import insert_new, set_values
from bot.store.jobs import digest
from bot.store.subscriptions import Subscription, due_subscriptions, end_subscription
from bot.turns.hand_off import queue_turn
from config.texts import reports

log = logging.getLogger(__name__)

DAYTIME = range(9, 18)
LOOK_AGAIN = timedelta(minutes=30)
MOST_A_TICK = 50
"""Each report is a model call, and people's questions must get through meanwhile."""


class Subscriptions(Feature):
    async def tick(self) -> None:
        services = self.services
        due = await services.database.read(due_subscriptions, services.now(), MOST_A_TICK)
        for subscription in due:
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

    @on_command(Command(reports.SUBSCRIBE_USAGE, reports.SUBSCRIBE_HELP, private=True))
    async def _subscribe(self, context: MessageContext, _: str) -> None:
        services, person = self.services, context.person
        if person.profile.outsider:
            raise Refusal(reports.NOT_FOR_GUESTS)
        usage = await usage_of(services, person)
        awaited = usage.history is not None and usage.current - 1 not in usage.months
        first = usage.current - 1 if awaited else usage.current
        where = {"account": person.id, "language": context.language}
        start = {"next_month": str(first), "check_at": services.now()}
        async with services.database.begin() as db:
            if not (new := await insert_new(db, Subscription, person=person.key, **where, **start)):
                await set_values(db, Subscription, person.key, **where)
        said = reports.SUBSCRIBED if new else reports.ALREADY_SUBSCRIBED
        await context.say(said, month=first.name(context.language))

    @on_command(Command(reports.UNSUBSCRIBE_USAGE, reports.UNSUBSCRIBE_HELP))
    async def _unsubscribe(self, context: MessageContext, _: str) -> None:
        ended = await _end(self.services, context.person)
        await context.say(reports.UNSUBSCRIBED if ended else reports.NOT_SUBSCRIBED)


async def _end(services: Services, person: Person) -> bool:
    async with services.database.begin() as db:
        return await end_subscription(db, person.names, person.id)


async def _serve(services: Services, subscription: Subscription, person: Person) -> bool:
    """Returns False if the records cannot be read, for anyone."""
    if person.profile.outsider:
        await _end(services, person)
        return True
    zone, first = zone_of(services.settings, person), Month.from_iso(subscription.next_month)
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
    resume = await park_report(services, Fork(digest(once)), text, str(month), language)
    message = Message(digest(once), dm, person.profile.id, text, services.now())
    async with services.database.begin() as db:
        if still := await db.get(Subscription, subscription.person):
            still.next_month = str(month + 1)
            await queue_turn(services, db, Incoming(message, resume=resume), once)
            return
    await services.agent.checkpoints.forget(resume.fork.thread)


async def _put_off(services: Services, subscription: Subscription, until: datetime) -> None:
    async with services.database.begin() as db:
        await set_values(db, Subscription, subscription.person, check_at=until)
