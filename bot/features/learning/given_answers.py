"""Keeps each answer: what feedback needs to know of it, and its text, to give again."""

from dataclasses import replace
from datetime import timedelta

from agent.agent import Outcome
from agent.answering.answer import Answer
from agent.phrases.person_requests import only_asks_for_a_person
from agent.phrases.small_talk import asks_for_summary
from agent.tools.documents import DOCUMENT_TOOLS
from agent.tools.search import SEARCH_KNOWLEDGE, SEARCH_RESTRICTED
from agent.turn import Turn
from bot.chat.cards import Button, Card, clip
from bot.chat.protocol import ChatError
from bot.desk.context import MessageContext
from bot.desk.feature import Feature, Press
from bot.desk.services import Services
from bot.features.learning.gaps.fingerprints import (
    BEST_PASSAGES,
    fingerprint,
    statement_fingerprints,
)
from bot.store.audit import documents_of
from bot.store.database import Session, delete_rows, insert_new, put
from bot.store.erasing import erase_comments_and_vectors
from bot.store.heard import Heard
from bot.store.learning import CachedAnswer, GivenAnswer, drop_cached_outside
from bot.turns.thread import only_points
from config.texts import learning

LONGEST_QUESTION = 1000
LONGEST_GIST = 300
CACHED_FOR = timedelta(days=2)
"""A key holds its date, and by then that day is over in every time zone."""


class GivenAnswers(Feature):
    async def decorate_answer(
        self, context: MessageContext, turn: Turn, outcome: Outcome, card: Card
    ) -> Card:
        buttons = await _note_answer(self.services, context, turn, outcome)
        return replace(card, buttons=(*card.buttons, *buttons))

    async def stayed_silent(self, context: MessageContext, turn: Turn) -> None:
        await _note_answer(self.services, context, turn, Outcome(Answer()))

    async def erase_question(self, db: Session, turn: str) -> None:
        if given := await db.get(GivenAnswer, turn):
            await delete_rows(db, CachedAnswer, key=given.cache_key)
            await erase_comments_and_vectors(db, [turn])
            given.question, given.cache_key = "", None

    async def tick(self) -> None:
        expired = CachedAnswer.at < self.services.now() - CACHED_FOR
        async with self.services.database.begin() as db:
            await delete_rows(db, CachedAnswer, expired)

    async def settings_changed(self) -> None:
        async with self.services.database.begin() as db:
            await drop_cached_outside(db, self.services.settings.unrestricted_collections)


async def _note_answer(
    services: Services, context: MessageContext, turn: Turn, outcome: Outcome
) -> tuple[Button, ...]:
    """Returns the buttons that go under the answer."""
    kind = turn.state.quoted and turn.state.quoted.kind
    if turn.is_small_talk or kind == "remark" or turn.state.trace.outcome == "interrupted":
        return ()
    given = GivenAnswer(
        id=context.job.id,
        person=context.person.key,
        at=services.now(),
        place=context.place,
        asker=context.person.id,
        language=turn.language,
    )
    _describe(given, turn, outcome)
    resume = context.incoming.resume
    async with services.database.begin_shared(context.job.lane) as db:
        if resume and not given.public:
            given.unanswered &= not turn.state.label.sensitive
            if await Heard.having(db, turn=resume.fork.turn, role="pointed at"):
                given.question = ""  # It is a colleague's.
        await put(db, given)
        if given.cache_key and given.cited:
            facts = {"person": given.person, "at": given.at, "collections": given.collections}
            await insert_new(db, CachedAnswer, key=given.cache_key, text=outcome.written, **facts)
    labels = {"helpful": learning.HELPFUL, "unhelpful": learning.NOT_HELPFUL}
    unsure = given.unanswered or kind == "guess"
    if unsure and expert_collection(services, given) and not turn.clearance.outsider:
        labels["ask a person"] = learning.ASK_A_PERSON
    if given.unanswered and given.question and not given.public:
        labels["tell admins"] = learning.TELL_ADMINS
    return tuple(Button(label(turn.language), action, given.id) for action, label in labels.items())


def _describe(given: GivenAnswer, turn: Turn, outcome: Outcome) -> None:
    ours = list(filter(turn.clearance.is_for_everyone, turn.evidence.passages))
    given.public = turn.clearance.public and not turn.state.label.sensitive
    if given.public or not (turn.background or turn.state.label.sensitive):
        given.question = clip(turn.query or turn.question, LONGEST_QUESTION)
        given.gist = clip(outcome.answer.text, LONGEST_GIST)
    else:  # The asker can consent for their own words only, and never for the model's.
        given.question = "" if only_points(turn.question) else clip(turn.question, LONGEST_QUESTION)
    cited = list(filter(turn.clearance.is_for_everyone, outcome.answer.sources))
    given.cited = documents_of(cited)
    given.collections = tuple(
        dict.fromkeys([*(p.collection for p in ours), *sorted(turn.clearance.unrestricted)])
    )
    given.seen = tuple(map(fingerprint, ours))
    given.statements = statement_fingerprints([*cited, *ours[:BEST_PASSAGES]])
    given.nearest = ours[0].source if ours else ""
    given.cache_key = turn.state.cache_key
    summary = asks_for_summary(turn.question, bool(turn.background))
    other_material = turn.attached or turn.images or summary or _used_live_data(turn)
    # An answer that was cut short may not have reached its citations.
    uncited = not outcome.answer.sources and turn.state.trace.outcome != "cut"
    quoted = turn.state.quoted
    lacking = quoted.kind == "guess" and not quoted.offer if quoted else uncited
    given.unanswered = lacking and not other_material and not only_asks_for_a_person(turn.question)


def _used_live_data(turn: Turn) -> bool:
    tools = {step.name for step in turn.state.trace.steps if step.kind == "tool"}
    return bool(tools - {SEARCH_KNOWLEDGE, SEARCH_RESTRICTED, *DOCUMENT_TOOLS})


def expert_collection(services: Services, given: GivenAnswer) -> str | None:
    """The collection nearest to the question that has experts."""
    collections = services.settings.collections
    current = [collections.get(name) for name in given.collections or ()]
    # The answer may have drawn on a collection that has been restricted since.
    if not given.question or any(c is None or c.restricted for c in current):
        return None
    return next((name for name in given.collections if collections[name].experts), None)


async def in_public(services: Services, given: GivenAnswer) -> bool:
    """Whether any employee could read the question, then and now. A failed look-up means no."""
    chat = services.chats.get(given.place.platform)
    try:
        return bool(given.public and chat and (await chat.room(given.place)).public)
    except ChatError:
        return False


async def pressed_answer(services: Services, press: Press) -> GivenAnswer | None:
    given = await services.database.get(GivenAnswer, press.click.value)
    # Anyone who sees a button can press it, but a DM's answer is its asker's alone.
    return None if given and given.place.direct and given.asker != press.person.id else given
