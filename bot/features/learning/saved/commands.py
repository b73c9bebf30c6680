"""The `save` and `saved` commands, a saved answer's buttons, and the reminder to review it."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from bot.chat.cards import Card
from bot.chat.events import Reaction
from bot.chat.protocol import ChatError, Refused
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Press, Refusal, on_click, on_command, on_job
from bot.desk.languages import language_by_id
from bot.desk.paging import page_wanted
from bot.desk.reply import Reply
from bot.features.learning.authors import insist_on_author
from bot.features.learning.saved import cards
from bot.features.learning.saved.answers import LONGEST_ANSWER, ChangedMeanwhile, SavedAnswers
from bot.features.learning.saved.posted_cards import forget_card, remember_card
from bot.jobs.inbox import JobKind
from bot.people.directory import dm_of, split_id
from bot.store.jobs import Job
from bot.store.learning import SavedAnswer, drop_idle_cards
from bot.turns.listening import THREAD_LIMIT, is_question
from bot.turns.thread import only_points
from config.language import language_of
from config.texts import learning, threads

REVIEW = JobKind("review answer", str)
LOOKING = ("show answer", "edit answer", "retract answer")
CHANGING = ("save answer", "answer edited", "answer retracted")
PAGE_SIZE = 10


class SavedAnswerCommands(Feature):
    async def tick(self) -> None:
        services = self.services
        async with services.database.begin() as db:
            await drop_idle_cards(db)
            due = SavedAnswer.review_at < services.now()
            for saved in await SavedAnswer.having(db, due, state="saved"):
                await services.inbox.add(db, REVIEW, saved.id, queue=split_id(saved.author)[0])
                days = services.settings.saved_answers.review_days
                saved.review_at = services.now() + timedelta(days)

    @on_job(REVIEW)
    async def _ask_for_review(self, job: Job, id: str) -> None:
        services = self.services
        saved = await services.database.get(SavedAnswer, id)
        if saved and saved.state == "saved":
            language = await language_by_id(services, saved.author, language_of(saved.text))
            card = cards.saved_card(saved, language, in_review=True)
            with suppress(Refused):  # The author may have left.
                posted = await Reply(services, job, dm_of(saved.author)).send(card)
                await remember_card(services, posted, card, saved, saved.author)

    @on_command(Command(learning.SAVE_USAGE, learning.SAVE_HELP, about_thread=True))
    async def _save(self, context: MessageContext, _: str) -> None:
        """Turns an expert's reply into the preview of a saved answer."""
        services = self.services
        collections = await insist_on_author(services, context.person)
        try:
            question, text = await self._exchange(context)
        except ChatError:
            raise Refusal(threads.NO_HISTORY) from None
        if not question or not text:
            raise Refusal(learning.NOTHING_TO_SAVE)
        if len(text) > LONGEST_ANSWER:
            raise Refusal(learning.TOO_LONG_TO_SAVE, limit=LONGEST_ANSWER)
        nearest = (await services.knowledge.search(f"{question}\n{text}", collections)).passages
        collection = nearest[0].collection if nearest else collections[0]
        # What a colleague asked in a private channel is not the expert's to publish.
        question = question if context.clearance.public else ""
        draft = await SavedAnswers(services, context.person).draft(collection, question, text)
        await context.reply.send(cards.saved_card(draft, context.language))

    async def _exchange(self, context: MessageContext) -> tuple[str, str]:
        """The sender's last run of messages in this thread, and the question before it."""
        message, chat = context.message, self.services.chats[context.place.platform]
        # Only a shared thread is sure to hold nothing restricted or personal.
        if message.place.direct or message.starts_thread:
            return "", ""
        thread = await chat.read_thread(message, THREAD_LIMIT)
        words = {learning.SAVE_USAGE.en, learning.SAVE_USAGE.zh}
        said = [s for s in thread if not s.ours and s.text.strip("/ ").lower() not in words]
        while said and said[-1].sender != message.sender:
            said.pop()
        reply = list(takewhile(lambda s: s.sender == message.sender, reversed(said[1:])))[::-1]
        before = [s.text for s in said[: len(said) - len(reply)] if not only_points(s.text)]
        question = next(filter(is_question, reversed(before)), before[0] if before else "")
        return self.services.agent.mask(question), "\n\n".join(s.text for s in reply)

    @on_command(Command(learning.SAVED_USAGE, learning.SAVED_HELP, private=True))
    async def _list(self, context: MessageContext, _: str) -> None:
        page = await SavedAnswers(self.services, context.person).page(1, PAGE_SIZE)
        if page.total != 1:
            await context.reply.send(cards.list_card(page, context.language))
            return
        card = cards.saved_card(page.items[0], context.language)
        posted = await context.reply.send(card)
        await remember_card(self.services, posted, card, page.items[0], context.person.id)

    @on_click("saved answers")
    async def _turn(self, press: Press) -> Reaction:
        number, left = page_wanted(press.click.value)
        page = await SavedAnswers(self.services, press.person).page(number, PAGE_SIZE)
        await forget_card(self.services, press.click.on, left)
        return Reaction(card=cards.list_card(page, press.language))

    @on_click(*LOOKING, *CHANGING)
    async def _press(self, press: Press) -> Reaction:
        id, revision, page = cards.answer_meant(press.click.value)
        answers, language, toast = SavedAnswers(self.services, press.person), press.language, ""
        try:
            saved = await self._change(press, answers, await answers.get(id), revision)
            card = self._card_after(press, saved, page)
        except ChangedMeanwhile as why:
            saved, toast = why.saved, why.words(language)
            card = cards.saved_card(saved, language, page=page)
            if press.click.action == "answer edited":
                if saved.state == "retracted":
                    raise  # The form stays open, so what was typed can be copied.
                card = cards.editing_card(saved, language, page)
                card = replace(card, form=card.form and card.form.refilled(press.click.inputs))
        await remember_card(self.services, press.click.on, card, saved, press.person.id)
        return Reaction(toast, card)

    async def _change(
        self, press: Press, answers: SavedAnswers, saved: SavedAnswer, revision: int
    ) -> SavedAnswer:
        action, inputs = press.click.action, press.click.inputs
        if action == "save answer":
            return await answers.save(saved.id, revision)
        if action == "answer retracted" or (action == "retract answer" and saved.state == "draft"):
            return await answers.retract(saved.id, revision)
        if action == "answer edited":
            collection, question = (str(inputs.get(n, "")) for n in ("collection", "question"))
            text = cards.text_entered(saved, inputs)
            return await answers.edit(saved.id, revision, collection.strip(), question, text)
        if saved.state == "retracted":
            raise ChangedMeanwhile(saved)
        return saved

    def _card_after(self, press: Press, saved: SavedAnswer, page: int) -> Card:
        action, language = press.click.action, press.language
        if action == "retract answer" and saved.state == "saved":
            return cards.retraction_card(saved, language, page)
        if action != "edit answer":
            return cards.saved_card(saved, language, page=page)
        card = cards.editing_card(saved, language, page)
        if not self.services.chats[press.person.platform].fits(card):
            raise Refusal(learning.TOO_LONG_TO_EDIT)
        return card
