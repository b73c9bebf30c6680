"""A saved answer's life: saved as a file, edited, reviewed, retracted."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from bot.chat.events import Place, Reaction
from bot.desk.feature import Action, Feature, Jobs, Press
from bot.desk.notices import notify
from bot.features.learning.drafts import writable_collections
from bot.features.learning.saved_cards import edit_form, saved_card
from bot.jobs.inbox import JobKind
from bot.people.directory import split_id
from bot.store.jobs import Job
from bot.store.learning import SavedAnswer, due_for_review
from config.language import language_of
from config.texts import COMMA, colleague, commands

PUBLISH = JobKind("publish answer", str)


class SavedAnswers(Feature):
    def actions(self) -> Mapping[str, Action]:
        actions = ("save answer", "edit answer", "answer edited", "show answer", "retract answer")
        return dict.fromkeys(actions, self._press)

    def jobs(self) -> Jobs:
        return {PUBLISH: self._publish}

    async def tick(self) -> None:
        services = self.services
        async with services.database.begin() as db:
            for saved in await due_for_review(db, services.now()):
                card = saved_card(saved, language_of(saved.text), in_review=True)
                once = f"review:{saved.id}:{saved.review_at}"
                await notify(services, db, Place.dm(*split_id(saved.author)), card, once)
                saved.review_at = services.now() + timedelta(
                    days=services.settings.saved_answers.review_days
                )

    async def _press(self, press: Press) -> Reaction:
        services, language, action = self.services, press.language, press.click.action
        id, _, revision = press.click.value.partition(".")
        writable = await writable_collections(services, press.person)
        async with services.database.begin() as db:
            saved = await db.get(SavedAnswer, id, with_for_update=True)
            if saved is None or saved.state == "retracted":
                return Reaction(toast=commands.OLD_BUTTON(language))
            others_draft = saved.state == "draft" and saved.author != press.person.id
            if others_draft or saved.collection not in writable:
                return Reaction(toast=colleague.AUTHOR_ONLY(language))
            if revision != str(saved.revision):
                card = saved_card(saved, language)
                if action == "answer edited":
                    form = edit_form(saved, language).refilled(press.click.inputs)
                    card = replace(card, form=form)
                return Reaction(colleague.EDITED_MEANWHILE(language), card)
            if action in ("edit answer", "show answer"):
                opened = edit_form(saved, language) if action == "edit answer" else None
                return Reaction(card=replace(saved_card(saved, language), form=opened))
            if action == "answer edited":
                if problem := self._edit(saved, press, writable):
                    return Reaction(toast=problem)
            else:
                saved.state = "saved" if action == "save answer" else "retracted"
            saved.written_at = services.now()
            saved.review_at = services.now() + timedelta(
                days=services.settings.saved_answers.review_days
            )
            if saved.state != "draft":
                await services.inbox.add(db, PUBLISH, saved.id, lane="saved answers")
        return Reaction(card=saved_card(saved, language))

    def _edit(self, saved: SavedAnswer, press: Press, writable: list[str]) -> str | None:
        question, text, collection = (
            self.services.agent.mask(str(press.click.inputs.get(name, "")).strip())
            for name in ("question", "text", "collection")
        )
        if not question or not text:
            return colleague.EMPTY(press.language)
        if collection not in writable:
            return colleague.CHOOSE_COLLECTION(
                press.language, names=COMMA(press.language).join(writable)
            )
        saved.question, saved.text, saved.collection = question, text, collection
        saved.author, saved.author_name = press.person.id, press.person.name
        saved.revision += 1
        return None

    async def _publish(self, job: Job, id: str) -> None:
        services = self.services
        async with services.database() as db:
            saved = await db.get_one(SavedAnswer, id)
        date = saved.written_at.astimezone(services.settings.timezone).date()
        byline = colleague.BYLINE(language_of(saved.text), name=saved.author_name, date=date)
        markdown = f"# {' '.join(saved.question.split())}\n\n{saved.text}\n\n{byline}\n"
        file = services.workspace.saved_answers(saved.collection) / f"{id}.md"
        try:
            await asyncio.to_thread(_place, file, markdown if saved.state == "saved" else None)
        except OSError as error:
            await self._undo(job, saved, await asyncio.to_thread(file.exists), error)
            return
        # The first call may join a run that listed the folder before this change.
        for _ in range(2):
            await services.knowledge.reindex()

    async def _undo(self, job: Job, saved: SavedAnswer, has_file: bool, error: OSError) -> None:
        """Give the author the card of how things really stand, to try again from."""
        saved.state, language = "saved" if has_file else "draft", language_of(saved.text)
        note = colleague.NOT_WRITTEN(language, cause=error.strerror)
        card = replace(saved_card(saved, language), note=note, tone="bad")
        async with self.services.database.begin() as db:
            db.add(saved)
            await notify(self.services, db, Place.dm(*split_id(saved.author)), card, once=job.id)


def _place(file: Path, markdown: str | None) -> None:
    """Leave the answer in this file and no other collection's, or nowhere."""
    for copy in file.parent.parent.glob(f"*/{file.name}"):
        if copy != file or markdown is None:
            copy.unlink()
    if markdown is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.with_name(f".{file.name}")
        unfinished.write_text(markdown, encoding="utf-8")
        unfinished.replace(file)
