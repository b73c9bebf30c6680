"""Gets each question, and each message about it, to those whom it concerns."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from bot.chat.cards import Card
from bot.chat.events import Place
from bot.chat.protocol import Unreachable
from bot.desk.answer_card import listed
from bot.desk.card_copies import CardCopies
from bot.desk.feature import Feature, on_job
from bot.desk.languages import language_by_id, language_for
from bot.desk.notices import notify
from bot.desk.services import Services
from bot.features.helpdesk.cards import (
    FOR_THE_ASKER,
    FOR_THE_EXPERTS,
    View,
    card_of,
    view_of,
    withheld_card,
)
from bot.features.helpdesk.changes import SYNC, back_in_queue, change, sync_later
from bot.features.helpdesk.experts import admin_roster, expert_roster, responsible
from bot.people.directory import Person, dm_of, names_of, split_id
from bot.store.card_copies import CardCopy
from bot.store.escalations import OPEN, Escalation, EscalationEvent, events_of, unclosed
from bot.store.jobs import Job
from config.texts import helpdesk

MOST_MENTIONS = 5


class HelpdeskDelivery(Feature):
    async def settings_changed(self) -> None:
        async with self.services.database.begin() as db:
            for id in await unclosed(db):
                await sync_later(self.services, db, id)

    @on_job(SYNC)
    async def _sync(self, job: Job, id: str) -> None:
        async with self.services.database() as db:
            escalation, events = await db.get(Escalation, id), await events_of(db, id)
        if escalation:
            view = await view_of(self.services, escalation, events)
            await _Delivery(self.services, job, view).run()


async def with_recipients(services: Services, escalation: Escalation) -> Escalation:
    """Until it has reached anyone, it names the experts as they are now. That is not stored."""
    if escalation.asked is None and escalation.state in ("draft", "waiting"):
        experts = (await expert_roster(services, escalation)).people
        escalation.asked = names_of(responsible(escalation, experts, ())) or None
    return escalation


class _Delivery:
    """Makes the world match one question, however often it runs."""

    def __init__(self, services: Services, job: Job, view: View) -> None:
        escalation = view.escalation
        self._services, self._escalation, self._view = services, escalation, view
        self._copies = CardCopies(services, escalation.id)
        in_doubt = job.in_doubt_since or escalation.cards_behind
        self._since = escalation.created_at if in_doubt else None
        self._staff: dict[str, Person] = {}
        self._staff_known = True
        self._reached = escalation.asked

    async def run(self) -> None:
        services, escalation, copies = self._services, self._escalation, self._copies
        await with_recipients(services, escalation)
        if escalation.state != "draft" and not await self._tell_staff():
            return
        await self._tell_asker()
        for copy in (held := await copies.all()):
            copy.withheld = bool(copy.holder and copy.holder not in self._staff)
            at_once = copy.withheld or not escalation.question
            await copies.refresh(copy, partial(self._card_for, copy, held), patient=not at_once)
        copies.complete &= self._staff_known
        await copies.note_whether_behind(escalation)

    async def _tell_staff(self) -> bool:
        """False if the question had to change first, which brings another run."""
        services, escalation = self._services, self._escalation
        experts = await expert_roster(services, escalation)
        admins = await admin_roster(services, escalation)
        self._staff = {person.id: person for person in (*experts.people, *admins.people)}
        self._staff_known = not (experts.incomplete or admins.incomplete)
        if escalation.state not in OPEN:
            return True
        owners = responsible(escalation, experts.people, admins.people)
        if escalation.state == "claimed" and not (escalation.owner and owners):
            if self._staff_known:
                async with services.database.begin() as db:
                    await change(services, db, escalation, "rerouted", **back_in_queue(services))
            return not self._staff_known
        reached = [person for person in owners if await self._tell(person, FOR_THE_EXPERTS)]
        stranded = not reached and self._staff_known and self._copies.complete
        for admin in admins.people:
            if stranded and not admin.is_asker_of(escalation):
                reached += [admin] * await self._tell(admin, FOR_THE_EXPERTS)
            elif admin not in owners:
                await self._tell(admin, ())
        await self._note_reached(reached)
        return True

    async def _tell(self, person: Person, kinds: Collection[str]) -> bool:
        """Send a card if they have missed such an event, or their reminder. False if it failed."""
        language = await language_for(self._services, person, self._escalation.language)
        view = replace(self._view, language=language, expert=person)
        return await self._post(view, person.dm, view.news(kinds))

    async def _tell_asker(self) -> None:
        """Replies go where they asked. The preview is for their eyes alone."""
        escalation, news = self._escalation, self._view.news(FOR_THE_ASKER)
        there, dm = escalation.place, dm_of(escalation.asker)
        offers = [] if there.direct else [event for event in news if event.kind == "offered"]
        replies = [event for event in news if event not in offers]
        if await self._is_refused(there, replies):  # The thread has gone, or the bot has left.
            await self._post(self._view, dm, replies)
        if not await self._is_refused(dm, offers) or escalation.state != "draft":
            return
        if escalation.comment:  # The next run posts it, without what they wrote in private.
            async with self._services.database.begin() as db:
                await change(self._services, db, escalation, comment="")
        else:
            await self._post(self._view, there, offers)

    async def _is_refused(self, place: Place, events: Sequence[EscalationEvent]) -> bool:
        return not await self._post(self._view, place, events) and self._copies.complete

    async def _post(self, view: View, place: Place, events: Sequence[EscalationEvent]) -> bool:
        escalation, holder = self._escalation, view.expert.id if view.expert else None
        held = [copy for copy in await self._copies.all() if copy.holder == holder]
        seen = max((copy.span[1] for copy in held), default=0)
        if not (missed := [event for event in events if event.revision > seen]):
            return True
        news = missed[0]
        # A first card tells it all, and so does each that comes by DM in place of a thread.
        offered = news.kind == "offered"
        whole = (not seen and (holder or offered)) or (offered and not escalation.place.direct)
        span = (0 if whole else news.revision, escalation.revision)
        card = card_of(self._services, replace(view, since=span[0]), place.platform)
        if not holder and not place.direct and not offered:
            card = replace(card, notify=(split_id(escalation.asker)[1],))
        key = f"{holder or place.conversation}:{news.revision}"
        return await self._copies.post(place, card, key, self._since, holder=holder, span=span)

    async def _note_reached(self, reached: Sequence[Person]) -> None:
        services, escalation = self._services, self._escalation
        escalation.asked = names = names_of(reached)
        if names == self._reached:
            return
        here = tuple(p.profile.id for p in reached if p.platform == escalation.place.platform)
        async with services.database.begin() as db:
            current = await db.get(Escalation, escalation.id)
            if current is None or current.revision != escalation.revision:
                return
            current.asked = names
            # The mention leads them to the thread.
            if escalation.public and here and self._view.events:
                language = escalation.language
                text = helpdesk.EXPERTS_ASKED(language, names=listed(names, language))
                card = Card(text=text, notify=here[:MOST_MENTIONS], language=language)
                await notify(services, db, escalation.place, card, once=escalation.id)

    async def _card_for(self, copy: CardCopy, held: Sequence[CardCopy]) -> Card:
        services, view = self._services, self._view.of(copy, held)
        if copy.holder:
            if copy.withheld and not self._staff_known:
                raise Unreachable("who the experts are is not known")
            language = await language_by_id(services, copy.holder, view.language)
            if copy.withheld:
                return withheld_card(self._escalation, language)
            view = replace(view, language=language, expert=self._staff[copy.holder])
        return card_of(services, view, copy.posted.platform)
