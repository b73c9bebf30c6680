"""Puts together what a person would be sent: a question that stands alone, and what was tried."""

import re
from collections.abc import Sequence
from datetime import timedelta

from agent.phrases.person_requests import names_no_subject
from bot.chat.cards import LONGEST_INPUT, clip
from bot.chat.events import Place
from bot.desk.services import Services
from bot.features.helpdesk.experts import topics_on
from bot.features.learning.given_answers import in_public
from bot.people.directory import Person
from bot.store.conversations import Conversation
from bot.store.escalations import Escalation, answers_of
from bot.store.learning import Comment, GivenAnswer
from bot.store.requests import short_id
from config.language import Language
from knowledge.search.query import FEW_WORDS
from knowledge.text.keywords import word_count

MOST_EARLIER = 3
JUST_BEFORE = timedelta(minutes=30)

_GOES_ON = re.compile(
    r"^\W*(?:(?:and|but|also|so|then|still|(?:what|how) about|what if)\b|那|还有|还是)|呢\W*$",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|that|this|they|them|those|these|one)\b|[它这那]", re.IGNORECASE
)


def new_draft(
    services: Services, asker: Person, place: Place, language: Language, answer: str, topic: str
) -> Escalation:
    now = services.now()
    return Escalation(
        id=short_id("Q"),
        answer=answer,
        asker=asker.id,
        asker_key=asker.key,
        asker_name=asker.name,
        place=place,
        language=language,
        topic=topic,
        question="",
        state="draft",
        revision=1,
        created_at=now,
        changed_at=now,
    )


async def draft_from(
    services: Services, asker: Person, given: GivenAnswer, *, is_a_wish: bool = False
) -> Escalation | None:
    """None if no topic has experts. From a restricted or personal turn, `given` has no gist.

    A wish for a person, however wordy, is most often about what was asked just before.
    """
    topics = topics_on(services, given.place.platform)
    if not topics:
        return None
    earlier = [g for g in await asked_in(services, given.place, asker) if g.at < given.at]
    follows_on = is_a_wish and bool(earlier) and given.at - earlier[-1].at < JUST_BEFORE
    before = earlier or await _asked_by_colleagues(services, given)
    chain = _with_what_it_leans_on(given, before, follows_on)
    draft = new_draft(services, asker, given.place, given.language, given.id, topics[0])
    draft.public = await in_public(services, given) and all(g.public for g in chain)
    if follows_on and earlier[-1] in chain and earlier[-1].unanswered:
        given = earlier[-1]
    draft.topic = next((name for name in given.collections if name in topics), draft.topic)
    comments = await services.database.read(Comment.having, answer=given.id, person=given.person)
    draft.comment = clip("\n".join(comment.text for comment in comments), LONGEST_INPUT)
    draft.question, draft.turns = "\n".join(g.question for g in chain), tuple(g.id for g in chain)
    draft.gist, draft.cited, draft.searched = given.gist, given.cited, given.collections
    return draft


async def asked_in(services: Services, place: Place, asker: Person) -> list[GivenAnswer]:
    """Their own questions in the conversation as it stands, oldest first."""
    return [given for given in await _all_asked_in(services, place) if given.asker == asker.id]


async def _asked_by_colleagues(services: Services, given: GivenAnswer) -> list[GivenAnswer]:
    """What it follows on from, if any employee may read that. Nobody can consent for another."""
    if not (_leans(given.question) and await in_public(services, given)):
        return []
    return [g for g in await _all_asked_in(services, given.place) if g.public and g.at < given.at]


async def _all_asked_in(services: Services, place: Place) -> list[GivenAnswer]:
    async with services.database() as db:
        conversation = await db.get(Conversation, place.conversation)
        answers = await answers_of(db, conversation.turns if conversation else ())
    return [given for given in answers if given.question and not names_no_subject(given.question)]


def _with_what_it_leans_on(
    given: GivenAnswer, earlier: Sequence[GivenAnswer], follows_on: bool
) -> list[GivenAnswer]:
    """A thread is about one matter. A DM is about many, so there the wording must show it."""
    chain = [given]
    for before in reversed(earlier[-MOST_EARLIER:]):
        length = sum(len(g.question) + 1 for g in chain) + len(before.question)
        leans = (follows_on and len(chain) == 1) or _leans(chain[0].question)
        if length > LONGEST_INPUT or (given.place.direct and not leans):
            break
        chain.insert(0, before)
    return chain


def _leans(question: str) -> bool:
    words = word_count(question)
    return bool(
        words < 2
        or _GOES_ON.search(question)
        or (words <= FEW_WORDS and _POINTS_BACK.search(question))
    )
