"""Shows how far the index is with what was asked of it in the console."""

import asyncio
from functools import partial
from typing import Any

from aiohttp import web

from bot.console.background_work import BackgroundWork
from bot.console.page_context import PageContext
from bot.desk.services import Services
from bot.features.learning.saved.files import PUBLISH
from bot.features.learning.uploads.files import INDEX_UPLOADS
from bot.store.jobs import unfinished_jobs
from config.texts import commands
from config.texts.console import common
from knowledge.results import Progress

PUBLISHING = "wait for the index"
POLL_SECONDS = 0.2


def advance(work: BackgroundWork[Any], progress: Progress) -> None:
    work.done, work.total = progress.done, progress.total
    work.doing = commands.STAGES[progress.stage].filled(done=work.done, total=work.total)


def back_while_publishing(context: PageContext, done: str, to: str = "") -> web.Response:
    """After an answer or a file has been changed. A job, on any replica, does the work."""
    work = context.background[PUBLISHING]
    work.start(partial(_until_published, context.services, work))
    work.doing = common.INDEXING
    return context.back(done, to)


async def _until_published(services: Services, work: BackgroundWork[None]) -> None:
    await asyncio.sleep(POLL_SECONDS)
    await services.knowledge.reindex(partial(advance, work), remote=False)  # Joins the job's run.
    while await _is_publishing(services):  # noqa: ASYNC110 (no event reaches other replicas)
        await asyncio.sleep(POLL_SECONDS)
    for feature in services.features:  # The job may have run on another replica.
        await feature.records_published()


async def _is_publishing(services: Services) -> bool:
    async with services.database() as db:
        return any([await unfinished_jobs(db, kind=job.name) for job in (PUBLISH, INDEX_UPLOADS)])
