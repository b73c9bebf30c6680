"""Brings saved answers and added files from the records into every replica's index."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace

from bot.chat.protocol import Refused
from bot.desk.feature import Feature, on_job
from bot.desk.notices import notify
from bot.features.learning.gaps.closing import check_due_gaps, close_same_gap
from bot.features.learning.saved.cards import saved_card
from bot.features.learning.saved.files import PUBLISH, file_of, mirror_saved_answers
from bot.features.learning.saved.posted_cards import update_cards
from bot.features.learning.uploads.cards import added_card
from bot.features.learning.uploads.files import (
    INDEX_UPLOADS,
    ConfirmedCard,
    UploadsChanged,
    mirror_uploads,
    source_of,
)
from bot.jobs.replicas import tell_replicas
from bot.logs import log_failure
from bot.people.directory import dm_of
from bot.store.jobs import Job
from bot.store.learning import SavedAnswer
from bot.store.uploads import Upload
from config.language import language_of
from config.texts import learning

log = logging.getLogger(__name__)


class Publishing(Feature):
    async def settings_changed(self) -> None:
        await self._mirror()

    async def watch(self) -> None:
        if await self._mirror():
            await self.services.knowledge.reindex(remote=False)

    async def records_published(self) -> None:
        await self._mirror()
        # Even if nothing was written here: another replica may share the folder.
        await self.services.knowledge.reindex(remote=False)

    async def index_changed(self) -> None:
        await self.watch()

    async def _mirror(self) -> bool:
        try:
            return await mirror_saved_answers(self.services) | await mirror_uploads(self.services)
        except OSError as error:
            log_failure(log, "saved_answers.folder cannot be written", error)
            return False

    @on_job(INDEX_UPLOADS)
    async def _publish_uploads(self, job: Job, changed: UploadsChanged) -> None:
        services = self.services
        await tell_replicas(services.database, "publish")
        await self.records_published()
        if card := changed.card:
            await self._report(changed.batch, card)
        if changed.batch:
            await check_due_gaps(services, all_are_due=True)

    async def _report(self, batch: str, card: ConfirmedCard) -> None:
        """Say that the files are cited only if the index does have them."""
        services = self.services
        async with services.database() as db:
            added = {source_of(services, u): u for u in await Upload.having(db, batch=batch)}
        if added and (chat := services.chats.get(card.posted.platform)):
            collections = services.settings.open_collections
            indexed = await services.knowledge.readable(collections, among=list(added))
            missing = [upload for source, upload in added.items() if source not in indexed]
            outcome = added_card(list(added.values()), card.language, missing)
            with suppress(Refused):
                await chat.update(card.posted, outcome)

    @on_job(PUBLISH)
    async def _publish_answer(self, job: Job, id: str) -> None:
        services = self.services
        await tell_replicas(services.database, "publish")
        try:
            await mirror_saved_answers(services)
        except OSError as error:
            await self._undo(job, id, error)
            return
        saved = await services.database.get(SavedAnswer, id)
        if saved:
            await update_cards(services, saved)
        await services.knowledge.reindex(remote=False)
        if saved and saved.state == "saved":
            await close_same_gap(services, saved)
            await check_due_gaps(services, all_are_due=True)

    async def _undo(self, job: Job, id: str, error: OSError) -> None:
        """Give the author the card of how things really stand, to try again from."""
        services = self.services
        if (saved := await services.database.get(SavedAnswer, id)) is None:
            return
        has_file = await asyncio.to_thread(file_of(services, saved).exists)
        saved.state, saved.revision = "saved" if has_file else "draft", saved.revision + 1
        language = language_of(saved.text)
        note = learning.NOT_WRITTEN(language, cause=error.strerror)
        card = replace(saved_card(saved, language), note=note, tone="bad")
        async with services.database.begin() as db:
            db.add(saved)
            await notify(services, db, dm_of(saved.author), card, once=job.id)
        await update_cards(services, saved)
