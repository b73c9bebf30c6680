"""The Helpful and Not helpful buttons, and comments."""

from dataclasses import replace

from bot.chat.cards import LONGEST_LONG_INPUT, Button, Card, Checkbox, Form, TextInput
from bot.chat.events import Reaction
from bot.desk.feature import Feature, Press, Refusal, on_click
from bot.desk.notices import notify
from bot.features.learning.given_answers import expert_collection, in_public, pressed_answer
from bot.store.database import delete_rows, set_values
from bot.store.jobs import digest
from bot.store.learning import CachedAnswer, Comment, GivenAnswer, Vote
from bot.store.table import storable
from config.texts import CANCEL, approvals, commands, learning


class Feedback(Feature):
    @on_click("helpful", "unhelpful", "comment", "commented", "no comment", "tell admins")
    async def _press(self, press: Press) -> Reaction:
        given, action = await pressed_answer(self.services, press), press.click.action
        if given is None:
            return Reaction(toast=commands.OLD_BUTTON(press.language))
        if action in ("helpful", "unhelpful"):
            await self._vote(press, given, helpful=action == "helpful")
            return Reaction(toast=learning.THANKS(press.language))
        public = await in_public(self.services, given)
        if not public and given.asker != press.person.id:
            return Reaction(toast=approvals.NOT_ASKER(press.language))
        if action == "tell admins":
            async with self.services.database.begin() as db:
                await set_values(db, GivenAnswer, given.id, shared=True)
            return Reaction(toast=learning.ADMINS_TOLD(press.language))
        card = self._follow_up(given)
        if action == "commented":
            comment = storable(str(press.click.inputs.get("comment", "")))
            if len(comment) > LONGEST_LONG_INPUT:
                raise Refusal(learning.COMMENT_TOO_LONG, limit=LONGEST_LONG_INPUT)
            await self._vote(press, given, helpful=False)
            await self._comment(press, given, comment)
            return Reaction(toast=learning.THANKS(press.language), card=card)
        form = _comment_form(given, public) if action == "comment" else None
        return Reaction(card=replace(card, form=form))

    async def _vote(self, press: Press, given: GivenAnswer, helpful: bool) -> None:
        services = self.services
        vote = Vote(answer=given.id, person=press.person.key, at=services.now(), helpful=helpful)
        async with services.database.begin() as db:
            await db.merge(vote)
            # From a restricted or personal conversation, the vote is all that is kept or shared.
            if not helpful and given.question:
                await delete_rows(db, CachedAnswer, key=given.cache_key)
                card = self._follow_up(given)
                await notify(services, db, given.place, card, once=f"sorry:{given.id}")

    async def _comment(self, press: Press, given: GivenAnswer, text: str) -> None:
        services, person = self.services, press.person.key
        shared = bool(press.click.inputs.get("consent"))
        id, text = digest(f"{given.id}:{person}:{text}"), services.agent.mask(text)
        facts = {"answer": given.id, "person": person, "at": services.now()}
        async with services.database.begin() as db:
            if text and given.question:
                await db.merge(Comment(id=id, text=text, shared=shared, **facts))
            if shared:
                await set_values(db, GivenAnswer, given.id, shared=True)

    def _follow_up(self, given: GivenAnswer) -> Card:
        language = given.language
        buttons = [Button(learning.COMMENT(language), "comment", given.id)]
        if expert_collection(self.services, given):
            buttons.append(Button(learning.ASK_A_PERSON(language), "ask a person", given.id))
        return Card(text=learning.SORRY(language), buttons=tuple(buttons), language=language)


def _comment_form(given: GivenAnswer, public: bool) -> Form:
    language = given.language
    comment = TextInput("comment", learning.COMMENT_LABEL(language))
    consent = Checkbox("consent", learning.CONSENT(language))
    return Form(
        learning.COMMENT(language),
        (comment,) if public else (comment, consent),
        submit=Button(approvals.SEND(language), "commented", given.id, "primary"),
        cancel=Button(CANCEL(language), "no comment", given.id),
    )
