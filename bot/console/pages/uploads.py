"""The files that experts have added to open collections."""

import asyncio
from pathlib import PurePath
from uuid import uuid4

from aiohttp import web

from bot.console.index_progress import PUBLISHING, back_while_publishing
from bot.console.page_context import PAGE_SIZE, PageContext, route
from bot.desk.feature import Refusal
from bot.features.learning.authors import insist_on_author
from bot.features.learning.uploads.cards import audience
from bot.features.learning.uploads.files import source_of
from bot.features.learning.uploads.library import Uploads
from bot.store.pages import Page
from bot.store.uploads import Upload
from config.texts.console import knowledge as texts
from knowledge.readers.limits import MAX_FILE_BYTES, MB

NO_PAGE: Page[Upload] = Page((), 1, 1, 0)
LARGEST_FORM = MAX_FILE_BYTES + MB // 2
"""With room for its other fields."""


@route("GET", "/knowledge/uploads", experts=True)
async def uploads(context: PageContext) -> web.Response:
    services, language = context.services, context.language
    writable = context.writable
    page = await _uploads(context).page(context.page_number, PAGE_SIZE) if writable else NO_PAGE
    sources = {upload.id: source_of(services, upload) for upload in page.items}
    audiences = {name: audience(services.settings.collections[name], language) for name in writable}
    return await context.page(
        "uploads",
        t=texts,
        page=page,
        sources=sources,
        visible=await context.visible(sources.values()),
        writable={name: f"{name} · {who}" for name, who in audiences.items()},
        megabytes=MAX_FILE_BYTES // MB,
        work=context.background[PUBLISHING],
    )


@route("POST", "/knowledge/uploads/add", experts=True, largest_form=LARGEST_FORM)
async def add(context: PageContext) -> web.Response:
    """All of the files, or none if one cannot be read."""
    library, collection, batch = _uploads(context), context.required("collection"), uuid4().hex
    await insist_on_author(context.services, context.person, collection)
    for file in _files(context):
        await library.hold(batch, file.filename, await asyncio.to_thread(file.file.read))
    await library.confirm(batch, collection)
    return back_while_publishing(context, "uploaded")


@route("POST", "/knowledge/uploads/replace", experts=True, largest_form=LARGEST_FORM)
async def replace(context: PageContext) -> web.Response:
    old, file = await _uploads(context).get(context.required("id")), _files(context)[0]
    if PurePath(file.filename).suffix.lower() != PurePath(old.name).suffix.lower():
        raise Refusal(texts.OTHER_FORMAT, suffix=PurePath(old.name).suffix)
    await _uploads(context).add(old.collection, old.name, await asyncio.to_thread(file.file.read))
    return back_while_publishing(context, "saved")


@route("POST", "/knowledge/uploads/remove", experts=True)
async def remove(context: PageContext) -> web.Response:
    await _uploads(context).remove(context.required("id"))
    return back_while_publishing(context, "removed")


def _files(context: PageContext) -> list[web.FileField]:
    if files := [value for value in context.given.values() if isinstance(value, web.FileField)]:
        return files
    raise Refusal(texts.NO_FILE)


def _uploads(context: PageContext) -> Uploads:
    return Uploads(context.services, context.person)
