"""The content of a Feishu document, as a file that a reader takes."""

import asyncio
from collections import Counter

from knowledge.clients.feishu_api import FeishuApi, FeishuError, Json, Params
from knowledge.readers.limits import MAX_FILE_BYTES
from knowledge.sources.feishu.listing import DRIVE, Item, all_pages
from knowledge.sources.feishu.markdown import plain_markdown
from knowledge.sources.scan import Fetched

EXPORTS = {"doc": "docx", "sheet": "xlsx", "bitable": "xlsx"}
EXPORT_RUNNING = {1, 2}
EXPORT_POLLS = 14
"""At growing intervals, about two minutes in all."""
SCOPE_MISSING = 99991672
NOT_SHARED = {131006, 2889902, 1061004, 1063002}
BLOCKS = "/open-apis/docx/v1/documents/{}/blocks"
NOT_EXPORTED = {
    "sheet": "Sheet",
    "bitable": "Base",
    "reference_base": "Base",
    "mindnote": "mind map",
    "board": "whiteboard",
    "reference_synced": "synced block",
    "file": "attached file",
}
"""The blocks whose text the Markdown export leaves out without a trace, by their field."""


def file_name(item: Item) -> str:
    if item.kind == "file":
        return item.title
    suffix = {"docx": "md", **EXPORTS}.get(item.kind, item.kind)
    return f"{item.title.replace('/', '-') or item.token}.{suffix}"


async def download(api: FeishuApi, item: Item, *, sees_blocks: bool) -> Fetched:
    if item.kind == "file":
        path = f"{DRIVE}/files/{item.token}/download"
        return Fetched(await api.download(path, max_bytes=MAX_FILE_BYTES))
    if item.kind in EXPORTS:
        return Fetched(await _export(api, item))
    asked = {"doc_token": item.token, "doc_type": "docx", "content_type": "markdown"}
    found = await api.call("GET", "/open-apis/docs/v1/content", params=asked)
    plain = await asyncio.to_thread(plain_markdown, found["data"].get("content", ""))
    warning = await _left_out(api, item) if sees_blocks else ""
    return Fetched(plain.encode(errors="replace"), warning=warning)


async def may_list_blocks(api: FeishuApi, item: Item) -> bool:
    try:
        await api.call("GET", BLOCKS.format(item.token), params={"page_size": 1})
    except FeishuError as error:
        return error.code != SCOPE_MISSING
    return True


def explain(error: FeishuError) -> str:
    if error.code == SCOPE_MISSING:
        return f"the app lacks a permission; `askdesk manifest feishu` lists them all: {error}"
    if error.code in NOT_SHARED:
        return f"the app may not read it; share it with a group that holds the bot: {error}"
    return str(error)


async def _left_out(api: FeishuApi, item: Item) -> str:
    async def page(params: Params) -> Json:
        given = {name: value for name, value in params.items() if value}
        return dict((await api.call("GET", BLOCKS.format(item.token), params=given))["data"])

    try:
        blocks = await all_pages(page, {"page_size": 500}, "items", "page_token")
    except FeishuError as error:
        return f"anything embedded in it is not read, and could not be listed: {explain(error)}"
    kinds = Counter(name for b in blocks for field, name in NOT_EXPORTED.items() if b.get(field))
    listed = ", ".join(f"{name} × {count}" for name, count in kinds.items())
    return listed and f"what is embedded in it is not read ({listed}); make that a page of its own"


async def _export(api: FeishuApi, item: Item) -> bytes:
    asked = {"token": item.token, "type": item.kind, "file_extension": EXPORTS[item.kind]}
    ticket = (await api.call("POST", f"{DRIVE}/export_tasks", json=asked))["data"]["ticket"]
    for poll in range(EXPORT_POLLS):
        await asyncio.sleep(min(0.1 * 2**poll, 15))
        task = await api.call("GET", f"{DRIVE}/export_tasks/{ticket}", params={"token": item.token})
        result = task["data"]["result"]
        if result["job_status"] == 0:
            path = f"{DRIVE}/export_tasks/file/{result['file_token']}/download"
            return await api.download(path, max_bytes=MAX_FILE_BYTES)
        if result["job_status"] not in EXPORT_RUNNING:
            raise FeishuError(f"Feishu cannot export it: {result.get('job_error_msg')}")
    raise FeishuError("Feishu took too long to export it", transient=True)
