"""The `save` command, which turns an expert's reply into a preview of a saved answer."""

from collections.abc import Sequence
from itertools import takewhile

from bot.chat.protocol import ChatError
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature
from bot.features.learning.authors import writable_collections
from bot.features.learning.saved.answers import LONGEST_ANSWER, SavedAnswers
from bot.features.learning.saved.cards import saved_card
from bot.turns.listening import THREAD_LIMIT, is_question
from bot.turns.thread import only_points
from config.texts import learning, threads


class AnswerDrafts(Feature):
    def commands(self) -> Sequence[Command]:
        return (Command(learning.SAVE_USAGE, self._save, learning.SAVE_HELP, about_thread=True),)

    async def _save(self, context: MessageContext, _: str) -> None:
        services = self.services
        if not (collections := await writable_collections(services, context.person)):
            await context.say(learning.EXPERTS_ONLY)
            return
        try:
            question, text = await self._exchange(context)
        except ChatError:
            await context.say(threads.NO_HISTORY)
            return
        if not question or not text:
            await context.say(learning.NOTHING_TO_SAVE)
        elif len(text) > LONGEST_ANSWER:
            await context.say(learning.TOO_LONG_TO_SAVE, limit=LONGEST_ANSWER)
        else:
            nearest = (await services.knowledge.search(f"{question}\n{text}", collections)).passages
            collection = nearest[0].collection if nearest else collections[0]
            # What a colleague asked in a private channel is not the expert's to publish.
            question = question if context.clearance.public else ""
            draft = await SavedAnswers(services, context.person).draft(collection, question, text)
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
        words = {learning.SAVE_USAGE.en, learning.SAVE_USAGE.zh}
        said = [s for s in thread if not s.ours and s.text.strip("/ ").lower() not in words]
        while said and said[-1].sender != message.sender:
            said.pop()
        reply = list(takewhile(lambda s: s.sender == message.sender, reversed(said[1:])))[::-1]
        before = [s.text for s in said[: len(said) - len(reply)] if not only_points(s.text)]
        question = next(filter(is_question, reversed(before)), before[0] if before else "")
        return mask(question), "\n\n".join(s.text for s in reply)
