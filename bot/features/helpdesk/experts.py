"""Ask a person: brings a collection's experts to a question, and their reply back."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from bot.chat.cards import Button, Card, Field, Form, Quote, TextInput
from bot.chat.events import Reaction
from bot.chat.protocol import ChatError
from bot.desk.answer_card import listed
from bot.desk.feature import Action, Feature, Jobs, Press
from bot.desk.languages import language_for
from bot.desk.notices import notify
from bot.features.learning.drafts import draft_answer, writable_collections
from bot.features.learning.given_answers import expert_collection, in_public, pressed_answer
from bot.features.learning.saved_cards import saved_card
from bot.jobs.inbox import JobKind
from bot.logs import log_failure
from bot.people.directory import Person, names_of
from bot.store.database import set_values, switch_on
from bot.store.jobs import Job, digest
from bot.store.learning import GivenAnswer
from config.language import Language
from config.texts import CANCEL, COMMA, approvals, colleague, commands

log = logging.getLogger(__name__)

OFFER = JobKind("offer experts", str)
ESCALATE = JobKind("ask experts", str)

MOST_MENTIONS = 5


class Experts(Feature):
    def actions(self) -> Mapping[str, Action]:
        asking = dict.fromkeys(("ask a person", "share with experts"), self._ask)
        return asking | dict.fromkeys(("reply", "replied", "no reply"), self._reply)

    def jobs(self) -> Jobs:
        return {OFFER: self._offer, ESCALATE: self._escalate}

    async def _ask(self, press: Press) -> Reaction:
        services, language = self.services, press.language
        given = await pressed_answer(services, press)
        if given is None or press.person.profile.outsider or not expert_collection(services, given):
            return Reaction(toast=colleague.NO_EXPERTS(language))
        if given.asker != press.person.id:
            return Reaction(toast=approvals.NOT_ASKER(language))
        if given.escalated:
            return Reaction(toast=colleague.ALREADY_ASKED(language))
        agreed = press.click.action == "share with experts"
        needs_consent = not agreed and not await in_public(services, given)
        async with services.database.begin() as db:
            if needs_consent:
                await services.inbox.add(db, OFFER, given.id)
                return Reaction()
            if await switch_on(db, GivenAnswer, given.id, "escalated"):
                await services.inbox.add(db, ESCALATE, given.id)
        if agreed:
            return Reaction(card=_what_was_tried(given, given.language))
        return Reaction(toast=colleague.ASKING_EXPERTS(language))

    async def _offer(self, job: Job, answer: str) -> None:
        """From a private place, say what would be shared before anything is."""
        given, experts = await self._experts_for(answer)
        language = given.language
        card = replace(
            _what_was_tried(given, language),
            text=colleague.WILL_SHARE(language, names=listed(names_of(experts), language)),
            buttons=(Button(approvals.SEND(language), "share with experts", answer, "primary"),),
        )
        await self._tell_asker(given, card if experts else None, once=job.id)

    async def _escalate(self, job: Job, answer: str) -> None:
        services = self.services
        given, experts = await self._experts_for(answer)
        asker = await services.people.get(given.asker)
        experts = [expert for expert in experts if await self._reach(job, given, asker, expert)]
        if not experts:
            async with services.database.begin() as db:
                await set_values(db, GivenAnswer, answer, escalated=False)
        language = given.language
        card = Card(
            text=colleague.EXPERTS_ASKED(language, names=listed(names_of(experts), language)),
            language=language,
        )
        if await in_public(services, given):
            here = tuple(e.profile.id for e in experts if e.platform == given.place.platform)
            card = replace(
                card, fields=_what_was_tried(given, language).fields, notify=here[:MOST_MENTIONS]
            )
        await self._tell_asker(given, card if experts else None, once=job.id)

    async def _reach(self, job: Job, given: GivenAnswer, asker: Person, expert: Person) -> bool:
        card = _expert_card(given, asker, await language_for(self.services, expert, given.language))
        key = digest(f"{job.id}:{expert.id}")
        try:
            await self.services.chats[expert.platform].post(
                expert.dm, card, key, job.in_doubt_since
            )
        except ChatError as error:
            log_failure(log, "An expert was not reached", error)
            return False
        return True

    async def _reply(self, press: Press) -> Reaction:
        services, language, expert = self.services, press.language, press.person
        async with services.database() as db:
            given = await db.get(GivenAnswer, press.click.value)
        collection = expert_collection(services, given) if given and given.escalated else None
        if given is None or collection is None:
            return Reaction(toast=commands.OLD_BUTTON(language))
        if collection not in await writable_collections(services, expert):
            return Reaction(toast=colleague.EXPERTS_ONLY(language))
        text = services.agent.mask(str(press.click.inputs.get("answer", "")).strip())
        if not text and press.click.action == "replied":
            return Reaction(toast=colleague.EMPTY(language))
        if not text:
            card = _expert_card(given, await services.people.get(given.asker), language)
            form = _reply_form(given, language) if press.click.action == "reply" else None
            return Reaction(card=replace(card, form=form))
        reply = Card(
            fields=(Field(approvals.QUESTION(given.language), given.question),),
            quotes=(Quote(colleague.EXPERT_REPLIED(given.language, name=expert.name), text),),
            notify=() if given.place.direct else (given.asker.partition(":")[2],),
            language=given.language,
        )
        await self._tell_asker(given, reply, once=digest(f"{given.id}:{expert.key}:{text}"))
        # The asker shared their words with the experts, not with the company.
        question = given.question if await in_public(services, given) else ""
        draft = await draft_answer(services, expert, collection, question, text)
        return Reaction(toast=colleague.REPLY_SENT(language), card=saved_card(draft, language))

    async def _experts_for(self, answer: str) -> tuple[GivenAnswer, list[Person]]:
        services = self.services
        async with services.database() as db:
            given = await db.get_one(GivenAnswer, answer)
        if (name := expert_collection(services, given)) is None:
            return given, []
        collection = services.settings.collections[name]
        people = (await services.people.roster(collection.experts)).people
        return given, [
            p for p in people if collection.shown_on(p.platform) and p.key != given.person
        ]

    async def _tell_asker(self, given: GivenAnswer, card: Card | None, once: str) -> None:
        nobody = Card(text=colleague.NO_EXPERTS(given.language), language=given.language)
        async with self.services.database.begin() as db:
            await notify(self.services, db, given.place, card or nobody, once)


def _what_was_tried(given: GivenAnswer, language: Language) -> Card:
    facts = {
        approvals.QUESTION: given.question,
        colleague.TRIED: COMMA(language).join(given.cited or given.collections),
        colleague.MY_ANSWER: given.gist,
    }
    fields = tuple(Field(label(language), value) for label, value in facts.items() if value)
    return Card(fields=fields, language=language)


def _expert_card(given: GivenAnswer, asker: Person, language: Language) -> Card:
    tried = _what_was_tried(given, language)
    return replace(
        tried,
        title=colleague.EXPERT_TITLE(language),
        fields=(Field(colleague.ASKER(language), asker.name), *tried.fields),
        buttons=(Button(colleague.REPLY(language), "reply", given.id, "primary"),),
        tone="attention",
    )


def _reply_form(given: GivenAnswer, language: Language) -> Form:
    return Form(
        colleague.REPLY(language),
        (TextInput("answer", colleague.YOUR_ANSWER(language), required=True, long=True),),
        submit=Button(approvals.SEND(language), "replied", given.id, "primary"),
        cancel=Button(CANCEL(language), "no reply", given.id),
    )
