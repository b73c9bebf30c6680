"""Offers the asker a person: at the button, at the model's call, or when they ask for one."""

from dataclasses import replace

from agent.agent import Outcome
from agent.phrases.person_requests import asks_for_a_person, names_no_subject
from agent.tools.ask_a_person import was_called
from agent.turn import Turn
from bot.chat.cards import Card, text_card
from bot.chat.events import Reaction
from bot.desk.context import MessageContext
from bot.desk.feature import Feature, Press, on_click, on_job
from bot.features.helpdesk.changes import change
from bot.features.helpdesk.drafts import asked_in, draft_from, new_draft
from bot.features.helpdesk.experts import topics_on
from bot.features.learning.given_answers import pressed_answer
from bot.jobs.inbox import JobKind
from bot.store.database import Session
from bot.store.escalations import NO_WORDS, Escalation, closed_at, stored
from bot.store.jobs import Job
from bot.store.learning import GivenAnswer
from config.texts import commands, helpdesk

ASK = "ask a person"
SHOW = JobKind("show escalation", str)


class PersonOffers(Feature):
    async def prepare_turn(self, context: MessageContext, turn: Turn) -> Turn:
        topics = topics_on(self.services, context.place.platform)
        return replace(turn, has_experts=bool(topics) and not turn.clearance.outsider)

    async def decorate_answer(
        self, context: MessageContext, turn: Turn, outcome: Outcome, card: Card
    ) -> Card:
        services, place = self.services, context.place
        typed = asks_for_a_person(turn.question) and context.message.addressed
        if not turn.has_experts or context.incoming.resume:
            return card
        if not (typed or was_called(turn)):
            return await self._with_who_waits(context, card)
        if draft := await self._draft_for(context, turn):
            async with services.database.begin() as db:
                id = (await stored(db, draft)).id
                # In the conversation's lane, so that the card comes after this answer.
                how = {"queue": place.platform, "lane": place.conversation}
                await services.inbox.add(db, SHOW, id, once=f"offer:{context.job.id}", **how)
        language = turn.language
        if turn.state.quoted and turn.state.quoted.kind == "guess":
            card = text_card(helpdesk.OF_COURSE, language)
        note = card.note if place.direct else f"{card.note} {helpdesk.SEE_YOUR_DM(language)}"
        buttons = tuple(button for button in card.buttons if button.action != ASK)
        return replace(card, note=note.strip(), buttons=buttons)

    async def erase_question(self, db: Session, turn: str) -> None:
        services = self.services
        for seen in await Escalation.containing(db, "turns", turn):
            if seen.state in ("draft", "closed"):
                await change(services, db, seen, **NO_WORDS)
            else:
                await change(services, db, seen, "erased", **NO_WORDS, **closed_at(services.now()))

    async def _with_who_waits(self, context: MessageContext, card: Card) -> Card:
        """Someone who was asked back may well type their answer, which only the bot reads."""
        async with self.services.database() as db:
            theirs = {"asker_key": context.person.key, "state": "claimed", "waiting_since": None}
            asked_back = await Escalation.having(db, **theirs)
        for escalation in asked_back:
            if escalation.place.conversation == context.place.conversation:
                hint = helpdesk.NOT_PASSED_ON(card.language, name=escalation.owner_name)
                return replace(card, note=f"{card.note} {hint}".strip())
        return card

    async def _draft_for(self, context: MessageContext, turn: Turn) -> Escalation | None:
        """Of this question. If the message only asks for a person, of the one before."""
        services, person, place = self.services, context.person, context.place
        given = await services.database.get(GivenAnswer, context.job.id)
        if given and given.question and not names_no_subject(given.question):
            return await draft_from(services, person, given, is_a_wish=True)
        if earlier := await asked_in(services, place, person):
            return await draft_from(services, person, earlier[-1])
        topics = topics_on(services, place.platform)
        return new_draft(services, person, place, turn.language, context.job.id, topics[0])

    @on_click(ASK)
    async def _press(self, press: Press) -> Reaction:
        services, language = self.services, press.language
        if (given := await pressed_answer(services, press)) is None:
            return Reaction(toast=commands.OLD_BUTTON(language))
        if given.asker != press.person.id:
            return Reaction(toast=helpdesk.NOT_ASKER(language))
        draft = await draft_from(services, press.person, given)
        if draft is None or press.person.profile.outsider:
            return Reaction(toast=helpdesk.NO_EXPERTS(language))
        async with services.database.begin() as db:
            if (kept := await stored(db, draft)) is draft:
                await change(services, db, draft, "offered")
        if kept.state != "draft":
            return Reaction(toast=helpdesk.ALREADY_ASKED(language))
        if not given.place.direct:
            return Reaction(toast=helpdesk.SEE_YOUR_DM(language))
        return Reaction(toast="" if kept is draft else helpdesk.SEE_THE_CARD(language))

    @on_job(SHOW)
    async def _show(self, job: Job, id: str) -> None:
        async with self.services.database.begin() as db:
            if escalation := await db.get(Escalation, id):
                await change(self.services, db, escalation, "offered")
            await self.services.inbox.finish(db, job)
        job.finished_at = self.services.now()
