"""`queue`: a person's questions, a page at a time."""

from dataclasses import dataclass, replace
from datetime import timedelta

from bot.chat.cards import Button, Card, Quote, clip_line
from bot.chat.events import Reaction
from bot.desk.card_copies import CardCopies
from bot.desk.commands import is_filler
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Press, Refusal, on_click, on_command, on_job
from bot.desk.paging import page_value, page_wanted, with_paging
from bot.desk.reply import Reply
from bot.desk.services import Services
from bot.features.helpdesk.cards import card_of, view_of
from bot.features.helpdesk.changes import sync_later
from bot.features.helpdesk.experts import is_owner
from bot.features.helpdesk.operations import Helpdesk
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.escalations import Escalation
from bot.store.jobs import Job
from config.language import Language
from config.texts import helpdesk

ON_A_PAGE = 8
LONGEST_LINE = 200
PAGE, OPEN_ONE, ENDED = "queue page", "open question", "ended"


@dataclass(frozen=True)
class Opening:
    escalation: str
    person: str
    language: Language


OPENING = JobKind("open escalation", Opening)


def _is_a_page(_: Services, rest: str) -> bool:
    return is_filler(rest) or (rest.isdecimal() and len(rest) < 6)


class Queue(Feature):
    @on_command(Command(helpdesk.QUEUE_USAGE, helpdesk.QUEUE_HELP, takes=_is_a_page, private=True))
    async def _list(self, context: MessageContext, rest: str) -> None:
        number = int(rest) if rest.isdecimal() else 1
        await context.reply.send(await self._card(context.person, context.language, number, False))

    @on_click(PAGE)
    async def _turn_page(self, press: Press) -> Reaction:
        number, which = page_wanted(press.click.value)
        which, _, reader = which.partition(" ")
        if reader != press.person.id:  # A forwarded list would show theirs to everyone there.
            return Reaction(helpdesk.NOT_ASKER(press.language))
        return Reaction(card=await self._card(press.person, press.language, number, which == ENDED))

    @on_click(OPEN_ONE)
    async def _open(self, press: Press) -> Reaction:
        services, person = self.services, press.person
        escalation, _ = await Helpdesk(services, person).read(press.click.value)
        async with services.database.begin() as db:
            opening = Opening(escalation.id, person.id, press.language)
            once = f"{opening}:{escalation.revision}:{services.now():%F %R}"
            await services.inbox.add(db, OPENING, opening, queue=person.platform, once=once)
        return Reaction()

    @on_job(OPENING)
    async def _send_card(self, job: Job, opening: Opening) -> None:
        services = self.services
        person = await services.people.get(opening.person)
        try:
            escalation, events = await Helpdesk(services, person).read(opening.escalation)
        except Refusal:
            return
        view, holder = await view_of(services, escalation, events), None
        if not person.is_asker_of(escalation) or is_owner(person, escalation):
            view, holder = replace(view, language=opening.language, expert=person), person.id
        card = card_of(services, view, person.platform)
        posted = await Reply(services, job, person.dm).send(card)
        async with services.database.begin() as db:
            span = (0, escalation.revision)
            CardCopies(services, escalation.id).keep(db, card, posted, holder=holder, span=span)
            await sync_later(services, db, escalation.id)
            await services.inbox.finish(db, job)
        job.finished_at = services.now()

    async def _card(self, person: Person, language: Language, number: int, ended: bool) -> Card:
        services = self.services
        page = await Helpdesk(services, person).queue(number, ON_A_PAGE, ended=ended)
        here, there = (f"{which} {person.id}" for which in (ENDED * ended, ENDED * (not ended)))
        other = helpdesk.SHOW_OPEN if ended else helpdesk.SHOW_ENDED
        title = helpdesk.ENDED_TITLE if ended else helpdesk.QUEUE_TITLE
        card = Card(
            title=title(language, count=page.total),
            text="" if page.total or ended else helpdesk.NONE_OPEN(language),
            quotes=tuple(self._line(n, one, person, language) for n, one in page.numbered()),
            note=helpdesk.AS_OF(language, time=services.local_time(services.now())),
            buttons=tuple(
                Button(helpdesk.OPEN_ONE(language, number=n), OPEN_ONE, one.id)
                for n, one in page.numbered()
            ),
            private=True,
            language=language,
        )
        card = with_paging(card, page, PAGE, here)
        refresh = Button(helpdesk.REFRESH(language), PAGE, page_value(page.number, here))
        switch = Button(other(language), PAGE, page_value(1, there))
        return replace(card, buttons=(*card.buttons, refresh, switch))

    def _line(self, number: int, one: Escalation, reader: Person, language: Language) -> Quote:
        asked_back = one.state == "claimed" and not one.waiting_since
        state = helpdesk.ASKED_BACK if asked_back else helpdesk.STATES[one.state]
        since = one.waiting_since
        waited = duration(self.services.now() - since, language) if since else ""
        asker = helpdesk.YOU(language) if reader.is_asker_of(one) else one.asker_name
        facts = [asker, one.topic, state(language, name=one.owner_name), waited]
        words = clip_line(one.question, LONGEST_LINE) or helpdesk.NO_WORDS(language)
        return Quote(f"{number}. {' · '.join(filter(None, facts))}", words)


def duration(time: timedelta, language: Language) -> str:
    minutes = max(int(time.total_seconds() // 60), 0)
    if time.days >= 2:
        return helpdesk.DAYS(language, count=time.days)
    if minutes >= 60:
        return helpdesk.HOURS(language, count=minutes // 60)
    return helpdesk.MINUTES(language, count=minutes)
