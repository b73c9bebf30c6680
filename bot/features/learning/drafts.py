"""Turns an expert's reply into a preview of a saved answer."""

from collections.abc import Sequence
from itertools import takewhile
from uuid import uuid4

from bot.chat.cards import LONGEST_INPUT
from bot.chat.protocol import ChatError
from bot.desk.answer_card import clip
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature
from bot.desk.languages import language_for
from bot.desk.services import Services
from bot.features.learning.saved_cards import saved_card
from bot.people.directory import Person
from bot.store.conversations import Contact
from bot.store.database import insert_new
from bot.store.learning import SavedAnswer, latest_saved
from bot.turns.listening import THREAD_LIMIT, is_question
from bot.turns.thread import only_points
from config.texts import colleague

LONGEST_ANSWER = 4000
MOST_LISTED = 10


async def writable_collections(services: Services, person: Person) -> list[str]:
    """The open collections that this person is an expert of. For an admin, all of them."""
    settings = services.settings
    return [
        name
        for name, collection in settings.collections.items()
        if collection.open
        and collection.shown_on(person.platform)
        and await services.people.is_among(person, [*collection.experts, *settings.admins])
    ]


async def draft_answer(
    services: Services, author: Person, collection: str, question: str, text: str
) -> SavedAnswer:
    draft = SavedAnswer(
        id=uuid4().hex[:12],
        state="draft",
        author=author.id,
        author_name=author.name,
        collection=collection,
        question=clip(question, LONGEST_INPUT),
        text=text,
        written_at=services.now(),
    )
    language = await language_for(services, author)
    async with services.database.begin() as db:
        db.add(draft)
        # So that `forget` finds the draft by their email.
        await insert_new(db, Contact, id=author.id, key=author.key, language=language)
    return draft


class AnswerDrafts(Feature):
    def commands(self) -> Sequence[Command]:
        return (
            Command(colleague.SAVE_USAGE, self._save, colleague.SAVE_HELP, about_thread=True),
            Command(colleague.SAVED_USAGE, self._list, colleague.SAVED_HELP, private=True),
        )

    async def _save(self, context: MessageContext, _: str) -> None:
        services = self.services
        if not (collections := await writable_collections(services, context.person)):
            await context.say(colleague.EXPERTS_ONLY)
            return
        try:
            question, text = await self._exchange(context)
        except ChatError:
            await context.say(colleague.NO_HISTORY)
            return
        if not question or not text:
            await context.say(colleague.NOTHING_TO_SAVE)
        elif len(text) > LONGEST_ANSWER:
            await context.say(colleague.TOO_LONG_TO_SAVE, limit=LONGEST_ANSWER)
        else:
            nearest = (await services.knowledge.search(f"{question}\n{text}", collections)).passages
            collection = nearest[0].collection if nearest else collections[0]
            # What a colleague asked in a private channel is not the expert's to publish.
            question = question if context.clearance.public else ""
            draft = await draft_answer(services, context.person, collection, question, text)
            await context.reply.send(saved_card(draft, context.language))

    async def _exchange(self, context: MessageContext) -> tuple[str, str]:
        """The sender's last run of messages in this thread, and the question before it."""
        message, mask = context.message, self.services.agent.mask
        # Only a shared thread is sure to hold nothing restricted or personal.
        if message.place.direct or message.starts_thread:
            return "", ""
        thread = await self.services.chats[message.place.platform].read_thread(
            message, THREAD_LIMIT
        )
        words = {colleague.SAVE_USAGE.en, colleague.SAVE_USAGE.zh}
        said = [s for s in thread if not s.ours and s.text.strip("/ ").lower() not in words]
        while said and said[-1].sender != message.sender:
            said.pop()
        reply = list(takewhile(lambda s: s.sender == message.sender, reversed(said[1:])))[::-1]
        before = [s.text for s in said[: len(said) - len(reply)] if not only_points(s.text)]
        question = next(filter(is_question, reversed(before)), before[0] if before else "")
        return mask(question), mask("\n\n".join(s.text for s in reply))

    async def _list(self, context: MessageContext, _: str) -> None:
        collections = await writable_collections(self.services, context.person)
        async with self.services.database() as db:
            answers = await latest_saved(db, collections, MOST_LISTED)
        if not answers:
            await context.say(colleague.NONE_SAVED if collections else colleague.EXPERTS_ONLY)
        for saved in answers:
            await context.reply.send(saved_card(saved, context.language))
