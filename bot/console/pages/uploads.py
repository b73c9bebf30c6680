"""The files that experts have added to open collections."""

import asyncio
from pathlib import PurePath
from uuid import uuid4

from aiohttp import web

from bot.console.indexing import PUBLISHING, follow_publishing
from bot.console.visit import PAGE_SIZE, Route, Visit
from bot.desk.refusal import Refusal
from bot.features.learning.authors import insist_on_author, writable_collections
from bot.features.learning.uploads.cards import audience
from bot.features.learning.uploads.files import source_of
from bot.features.learning.uploads.library import Uploads
from bot.store.pages import page_of
from config.texts.console import knowledge as texts
from knowledge.readers.limits import MAX_FILE_BYTES, MB

LARGEST_FORM = MAX_FILE_BYTES + MB // 2
"""With room for its other fields."""


async def uploads(visit: Visit) -> web.Response:
    services, language = visit.services, visit.language
    writable = await writable_collections(services, visit.person)
    page = (
        await _uploads(visit).page(visit.page_number, PAGE_SIZE) if writable else page_of([], 1, 1)
    )
    sources = {upload.id: source_of(services, upload) for upload in page.items}
    audiences = {name: audience(services.settings.collections[name], language) for name in writable}
    return await visit.page(
        "uploads",
        t=texts,
        page=page,
        sources=sources,
        visible=await visit.visible(sources.values()),
        writable={name: f"{name} · {who}" for name, who in audiences.items()},
        megabytes=MAX_FILE_BYTES // MB,
        work=visit.background[PUBLISHING],
    )


async def add(visit: Visit) -> web.Response:
    """All of the files, or none if one cannot be read."""
    library, collection, batch = _uploads(visit), visit.required("collection"), uuid4().hex
    await insist_on_author(visit.services, visit.person, collection)
    for file in _files(visit):
        await library.hold(batch, file.filename, await asyncio.to_thread(file.file.read))
    await library.confirm(batch, collection)
    follow_publishing(visit)
    return visit.back("uploaded")


async def replace(visit: Visit) -> web.Response:
    old, file = await _uploads(visit).get(visit.required("id")), _files(visit)[0]
    if PurePath(file.filename).suffix.lower() != PurePath(old.name).suffix.lower():
        raise Refusal(texts.OTHER_FORMAT, name=old.name)
    await _uploads(visit).add(old.collection, old.name, await asyncio.to_thread(file.file.read))
    follow_publishing(visit)
    return visit.back("saved")


async def remove(visit: Visit) -> web.Response:
    await _uploads(visit).remove(visit.required("id"))
    follow_publishing(visit)
    return visit.back("removed")


def _files(visit: Visit) -> list[web.FileField]:
    if files := [value for value in visit.given.values() if isinstance(value, web.FileField)]:
        return files
    raise Refusal(texts.NO_FILE)


def _uploads(visit: Visit) -> Uploads:
    return Uploads(visit.services, visit.person)


ROUTES = (
    Route("GET", "/knowledge/uploads", uploads, experts=True),
    Route("POST", "/knowledge/uploads/add", add, experts=True, largest_form=LARGEST_FORM),
    Route("POST", "/knowledge/uploads/replace", replace, experts=True, largest_form=LARGEST_FORM),
    Route("POST", "/knowledge/uploads/remove", remove, experts=True),
)
