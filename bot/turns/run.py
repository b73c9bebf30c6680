"""Runs the agent for one message and delivers the outcome."""

from dataclasses import replace

from agent.agent import Outcome
from agent.answering.answer import Answer
from agent.checkpoints.paused import PausedCall
from agent.clearance import Label
from agent.markdown.links import as_markdown
from agent.tools.search import SEARCH_RESTRICTED
from agent.turn import Permit, Turn
from bot.chat.cards import Card, Field
from bot.desk.access import is_reader, may_draw_on
from bot.desk.answer_card import access_notice, answer_card, clip, quotes_of
from bot.desk.context import MessageContext, Resumption
from bot.desk.moved_documents import placed
from bot.desk.services import Services
from bot.features.approvals.offers import offer_button
from bot.features.approvals.referrals import refer, restricted_search
from bot.features.approvals.release import claim
from bot.features.learning.given_answers import note_answer
from bot.features.reports.personal import PersonalReports, with_report
from bot.people.offices import asker_of, other_offices_collections
from bot.store.conversations import Conversation
from bot.turns.answer_in_progress import AnswerInProgress
from bot.turns.attachments import Attachments
from bot.turns.conversation import load_conversation, save_conversation
from bot.turns.host import DeskHost
from bot.turns.listening import is_unprompted
from bot.turns.recording import recording
from bot.turns.thread import read_earlier_messages
from config.texts import answers, approvals, colleague
from knowledge.search.relevance import ASKED_FOR, relevant

MOST_RELEASED_KEPT = 10


async def run_turn(services: Services, context: MessageContext) -> None:
    conversation, lost_access = await load_conversation(services, context)
    host = DeskHost(services, context)
    turn = Turn(
        question=context.message.text,
        language=context.language,
        clearance=context.clearance,
        knowledge=services.knowledge,
        host=host,
        asker=asker_of(services.settings, context.person),
        reports=PersonalReports(services, context),
        platform=context.place.platform,
        elsewhere=other_offices_collections(
            services.settings, context.person, context.message.text
        ),
        label=conversation.label,
        released=conversation.released,
        notes=[answers.STARTED_AFRESH] if lost_access else [],
    )
    run, resume = _Run(services, context, conversation, turn, host), context.incoming.resume
    async with recording(services, context, turn):
        if resume:
            await run.resume(resume)
        elif not is_unprompted(context.message):
            await run.answer()
        elif not await run.volunteer():
            await services.agent.checkpoints.forget(conversation.id)
            return
    conversation.label |= turn.label
    ours = (p for p in turn.evidence.passages if p.collection in services.settings.collections)
    conversation.documents = tuple({*conversation.documents, *placed(ours)})
    await save_conversation(services, context, conversation)
    if resume:
        await services.agent.checkpoints.forget(resume.fork)


class _Run:
    def __init__(
        self,
        services: Services,
        context: MessageContext,
        conversation: Conversation,
        turn: Turn,
        host: DeskHost,
    ) -> None:
        self._services, self._context, self._host = services, context, host
        self._conversation, self._turn = conversation, turn

    async def answer(self) -> None:
        services, context, conversation, turn = (
            self._services,
            self._context,
            self._conversation,
            self._turn,
        )
        async with context.reply.live(
            AnswerInProgress(turn, self._host.may_still_show), context.message.sender
        ):
            files = await read_earlier_messages(services, context, conversation, turn)
            await Attachments(services, context, conversation, turn).read(files)
            remark = self._remark()
            outcome = None if remark else await services.agent.answer(conversation.id, turn)
        if outcome:
            await self._deliver(outcome)
        else:
            await context.reply.send(Card(text=as_markdown(remark), language=turn.language))

    async def volunteer(self) -> bool:
        """Answer a question in a help channel, but only from a good source."""
        services, turn = self._services, self._turn
        turn.may_ask = False
        collections = turn.clearance.searchable - turn.elsewhere
        outcome = Outcome(Answer())
        if (await services.knowledge.search(turn.question, collections)).found:
            await Attachments(services, self._context, self._conversation, turn).read()
            outcome = await services.agent.answer(self._conversation.id, turn)
        guessed = turn.quoted and turn.quoted.kind == "guess"
        if answered := bool(outcome.answer.sources and not guessed):
            await self._deliver(outcome)
        else:
            await note_answer(services, self._context, turn, Outcome(Answer()))
        return answered

    async def resume(self, resume: Resumption) -> None:
        """Finish a forked run, and join its answer to this DM for follow-ups."""
        services, context, conversation, turn = (
            self._services,
            self._context,
            self._conversation,
            self._turn,
        )
        if (release := await claim(services, context, resume)) is None:
            await context.say(approvals.NO_LONGER_AVAILABLE)
            return
        permit, turn.may_ask = release.permit, release.may_ask_again
        if permit.tool == SEARCH_RESTRICTED:
            collection = services.settings.collections[permit.args["collection"]]
            if collection.quote_only or permit.passages == ():
                await self._quote(permit)
                return
        with_history = may_draw_on(services, context.clearance, resume.label)
        turn.permit, turn.label = permit, resume.label if with_history else Label()
        if release.granted:
            turn.label |= Label(restricted=frozenset({permit.args["collection"]}))
        self._host.recorded |= {passage.collection for passage in permit.passages or ()}
        async with context.reply.live(
            AnswerInProgress(turn, self._host.may_still_show), context.message.sender
        ):
            outcome = await services.agent.resume(resume.fork, turn, with_history=with_history)
        await self._deliver(outcome)
        await services.agent.remember(conversation.id, [turn.message, outcome.answer.text or "…"])
        kept = (*conversation.released, *(permit.passages or ()))
        conversation.released = tuple(dict.fromkeys(kept))[-MOST_RELEASED_KEPT:]

    def _remark(self) -> str:
        """What to say where the agent would have nothing to work on."""
        turn = self._turn
        notes = [note(turn.language) for note in turn.notes]
        if turn.question or turn.background:
            return ""
        if turn.attached or turn.images:
            notes.insert(0, colleague.FILES_READ(turn.language))
        return " ".join(notes)

    async def _quote(self, permit: Permit) -> None:
        """Send passages as they are. No model sees them, and the conversation keeps none."""
        context, turn = self._context, self._turn
        name, passages, language = permit.args["collection"], permit.passages, context.language
        if passages is None and await is_reader(self._services, context.person, name):
            findings = await turn.knowledge.search(permit.args["query"], [name])
            passages = relevant(findings, ASKED_FOR)
            await turn.host.reading(passages)
        turn.label |= Label(personal=True)
        lead = answers.QUOTING if passages else approvals.NOTHING_ON_THIS
        card = Card(
            text=lead(language),
            quotes=quotes_of(passages or (), language),
            note=access_notice(self._services, [name], language),
            language=language,
        )
        await self._send(card, Outcome(Answer()))

    async def _deliver(self, outcome: Outcome) -> None:
        turn, language = self._turn, self._turn.language
        if not await self._host.may_still_show(turn):
            await self._context.say(approvals.NO_LONGER_AVAILABLE)
            return
        if calls := outcome.paused or await self._offered_to_a_reader():
            question = turn.query or turn.question
            await refer(self._services, self._context.about(question), calls, turn.label)
            return
        notice = await self._host.notice_for(outcome.answer, turn)
        note = " ".join([*(note(language) for note in turn.notes), notice]).strip()
        await self._send(replace(answer_card(outcome.answer, language), note=note), outcome)

    async def _offered_to_a_reader(self) -> list[PausedCall]:
        """A reader needs no button, since nobody else is asked."""
        quoted = self._turn.quoted
        offer = quoted and quoted.kind == "guess" and quoted.offer
        if offer and await is_reader(self._services, self._context.person, offer.collection):
            return [restricted_search(offer.collection, offer.question)]
        return []

    async def _send(self, card: Card, outcome: Outcome) -> None:
        context, turn = self._context, self._turn
        # An answer that arrives by DM out of turn says what it answers.
        asked = Field(answers.YOU_ASKED(turn.language), clip(context.message.text, 300))
        offer = turn.quoted and turn.quoted.offer
        buttons = await note_answer(self._services, context, turn, outcome)
        card = replace(
            card,
            fields=(asked,) if context.incoming.moved_from and asked.value else (),
            buttons=(offer_button(context, offer), *buttons) if offer else buttons,
            private=turn.label.sensitive,
        )
        await context.reply.send(with_report(card, turn))
