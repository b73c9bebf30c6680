"""Runs the agent for one message and delivers the outcome."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace

from agent.agent import Outcome
from agent.answering.answer import Answer
from agent.clearance import Label
from agent.markdown.links import as_markdown
from agent.tools.search import SEARCH_RESTRICTED
from agent.turn import Permit, RunState, Turn
from bot.chat.cards import Card, Field, clip
from bot.desk.access import is_reader, may_draw_on
from bot.desk.answer_card import access_notice, answer_card, quotes_of
from bot.desk.context import MessageContext, Resumption
from bot.desk.moved_documents import placed
from bot.desk.services import Services
from bot.people.offices import asker_of, other_offices_collections
from bot.store.conversations import Conversation
from bot.turns.answer_in_progress import AnswerInProgress
from bot.turns.attachments import Attachments
from bot.turns.conversation import load_conversation, save_conversation
from bot.turns.host import DeskHost
from bot.turns.listening import is_unprompted
from bot.turns.recording import recording, tokens_today
from bot.turns.thread import read_earlier_messages
from config.texts import answers, approvals, threads
from knowledge.search.relevance import ASKED_FOR, relevant

MOST_RELEASED_KEPT = 10


async def run_turn(services: Services, context: MessageContext) -> None:
    conversation, lost_access = await load_conversation(services, context)
    settings, person, question = services.settings, context.person, context.message.text
    host, asker = DeskHost(services, context), asker_of(settings, person)
    turn = Turn(
        question=question,
        language=context.language,
        clearance=context.clearance,
        knowledge=services.knowledge,
        host=host,
        asker=asker,
        platform=context.place.platform,
        elsewhere=other_offices_collections(settings, asker.office, question),
        released=conversation.released,
        tokens_today=await tokens_today(services, person.key),
        state=RunState(conversation.label, notes=[answers.STARTED_AFRESH] * lost_access),
    )
    for feature in services.features:
        turn = await feature.prepare_turn(context, turn)
    run, resume = _Run(services, context, conversation, host), context.incoming.resume
    async with recording(services, context, turn, {source for source, _ in conversation.documents}):
        if resume:
            await run.resume(turn, resume)
        elif not is_unprompted(context.message):
            await run.answer(turn)
        elif not await run.volunteer(replace(turn, may_ask=False)):
            await services.agent.checkpoints.forget(conversation.id)
            return
    conversation.label |= turn.state.label
    ours = (p for p in turn.evidence.passages if p.collection in services.settings.collections)
    conversation.documents = tuple({*conversation.documents, *placed(ours)})
    await save_conversation(services, context, conversation)
    if resume:
        await services.agent.checkpoints.forget(resume.fork.thread)


@dataclass
class _Run:
    services: Services
    context: MessageContext
    conversation: Conversation
    host: DeskHost

    async def answer(self, turn: Turn) -> None:
        services, context, conversation = self.services, self.context, self.conversation
        async with self._shown_live(turn):
            turn, files = await read_earlier_messages(services, context, conversation, turn)
            turn = await Attachments(services, context, conversation, turn).read(files)
            remark = _remark(turn)
            outcome = None if remark else await services.agent.answer(conversation.id, turn)
        if outcome:
            await self._deliver(turn, outcome)
        else:
            await context.reply.send(Card(text=as_markdown(remark), language=turn.language))

    async def volunteer(self, turn: Turn) -> bool:
        """Answer a question in a help channel, but only from a good source."""
        services, outcome = self.services, Outcome(Answer())
        collections = turn.clearance.searchable - turn.elsewhere
        if (await turn.knowledge.search(turn.question, collections)).found:
            turn = await Attachments(services, self.context, self.conversation, turn).read()
            outcome = await services.agent.answer(self.conversation.id, turn)
        guessed = turn.state.quoted and turn.state.quoted.kind == "guess"
        if answered := bool(outcome.answer.sources and not guessed):
            await self._deliver(turn, outcome)
        else:
            for feature in services.features:
                await feature.stayed_silent(self.context, turn)
        return answered

    async def resume(self, turn: Turn, resume: Resumption) -> None:
        """Finish a forked run, and join its answer to this DM for follow-ups."""
        services, context, conversation = self.services, self.context, self.conversation
        if (release := await services.approvals.resume(context, resume)) is None:
            await context.say(approvals.NO_LONGER_AVAILABLE)
            return
        permit, turn = release.permit, replace(turn, may_ask=release.may_ask_again)
        if permit.tool == SEARCH_RESTRICTED:
            collection = services.settings.collections[permit.args["collection"]]
            if collection.quote_only or permit.passages == ():
                await self._quote(turn, permit)
                return
        with_history = await may_draw_on(services, context.clearance, resume.label)
        turn.state.permit, turn.state.label = permit, resume.label if with_history else Label()
        if release.granted:
            turn.state.label |= Label(restricted=frozenset({permit.args["collection"]}))
        self.host.recorded |= {passage.collection for passage in permit.passages or ()}
        async with self._shown_live(turn):
            outcome = await services.agent.resume(resume.fork, turn, with_history=with_history)
        await self._deliver(turn, outcome)
        await services.agent.remember(conversation.id, [turn.message, outcome.answer.text or "…"])
        kept = (*conversation.released, *(permit.passages or ()))
        conversation.released = tuple(dict.fromkeys(kept))[-MOST_RELEASED_KEPT:]

    def _shown_live(self, turn: Turn) -> AbstractAsyncContextManager[None]:
        answer = AnswerInProgress(turn, self.host.may_still_show)
        return self.context.reply.live(answer, self.context.message.sender)

    async def _quote(self, turn: Turn, permit: Permit) -> None:
        """Send passages as they are. No model sees them, and the conversation keeps none."""
        name, passages, language = permit.args["collection"], permit.passages, turn.language
        if passages is None and await is_reader(self.services, self.context.person, name):
            findings = await turn.knowledge.search(permit.args["query"], [name])
            passages = relevant(findings, ASKED_FOR)
            await turn.host.reading(passages)
        turn.state.label |= Label(personal=True)
        lead = answers.QUOTING if passages else approvals.NOTHING_ON_THIS
        card = Card(
            text=lead(language),
            quotes=quotes_of(passages or (), language),
            note=access_notice(self.services, [name], language),
            language=language,
        )
        await self._send(turn, Outcome(Answer()), card)

    async def _deliver(self, turn: Turn, outcome: Outcome) -> None:
        if not await self.host.may_still_show(turn, ask_services=True):
            await self.context.say(approvals.NO_LONGER_AVAILABLE)
        elif not await self.services.approvals.pause(self.context, turn, outcome):
            notice = await self.host.notice_for(outcome.answer, turn)
            note = " ".join([*(note(turn.language) for note in turn.state.notes), notice]).strip()
            card = replace(answer_card(outcome.answer, turn.language), note=note)
            await self._send(turn, outcome, card)

    async def _send(self, turn: Turn, outcome: Outcome, card: Card) -> None:
        context = self.context
        # An answer that arrives by DM out of turn says what it answers.
        asked = Field(answers.YOU_ASKED(turn.language), clip(context.message.text, 300))
        fields = (asked,) if context.incoming.moved_from and asked.value else ()
        card = replace(card, fields=fields, private=turn.state.label.sensitive)
        for feature in self.services.features:
            card = await feature.decorate_answer(context, turn, outcome, card)
        await context.reply.send(card)


def _remark(turn: Turn) -> str:
    """What to say where the agent would have nothing to work on."""
    if turn.question or turn.background:
        return ""
    read = [threads.FILES_READ] if turn.attached or turn.images else []
    return " ".join(note(turn.language) for note in [*read, *turn.state.notes])
