"""The content of a Feishu document, as a file that a reader takes."""

import asyncio
from collections import Counter

from knowledge.clients.errors import Refused, ServiceError, Unavailable
from knowledge.sources.feishu.client import SCOPE_MISSING, FeishuClient
from knowledge.sources.feishu.listing import DRIVE, SUFFIXES
from knowledge.sources.feishu.markdown import plain_markdown
from knowledge.sources.library.listing import Item
from knowledge.sources.scan import Fetched

EXPORT_RUNNING = {1, 2}
EXPORT_POLLS = 14
"""At growing intervals, about two minutes in all."""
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


async def download(client: FeishuClient, item: Item, *, sees_blocks: bool) -> Fetched:
    if item.kind == "file":
        return Fetched(await client.file(f"{DRIVE}/files/{item.id}"))
    if item.kind != "docx":
        return Fetched(await _export(client, item))
    path = "/open-apis/docs/v1/content"
    found = await client.get(path, doc_token=item.id, doc_type="docx", content_type="markdown")
    plain = await asyncio.to_thread(plain_markdown, found.get("content", ""))
    warning = await _left_out(client, item) if sees_blocks else ""
    return Fetched(plain.encode(errors="replace"), warning=warning)


async def may_list_blocks(client: FeishuClient, item: Item) -> bool:
    try:
        await client.get(BLOCKS.format(item.id), page_size=1)
    except ServiceError as error:
        return error.code != str(SCOPE_MISSING)
    return True


async def _left_out(client: FeishuClient, item: Item) -> str:
    try:
        blocks = await client.listed(BLOCKS.format(item.id), "items", page_size=500)
    except ServiceError as error:
        return f"anything embedded in it is not read, and could not be listed: {error}"
    kinds = Counter(name for b in blocks for field, name in NOT_EXPORTED.items() if b.get(field))
    listed = ", ".join(f"{name} × {count}" for name, count in kinds.items())
    return listed and f"what is embedded in it is not read ({listed}); make that a page of its own"


async def _export(client: FeishuClient, item: Item) -> bytes:
    asked = {"token": item.id, "type": item.kind, "file_extension": SUFFIXES[item.kind]}
    ticket = (await client.post(f"{DRIVE}/export_tasks", asked))["ticket"]
    for poll in range(EXPORT_POLLS):
        await asyncio.sleep(min(0.1 * 2**poll, 15))
        result = (await client.get(f"{DRIVE}/export_tasks/{ticket}", token=item.id))["result"]
        if result["job_status"] == 0:
            file = result["file_token"]
            return await client.file(f"{DRIVE}/export_tasks/file/{file}")
        if result["job_status"] not in EXPORT_RUNNING:
            raise Refused(f"Feishu cannot export it: {result.get('job_error_msg')}")
    raise Unavailable("Feishu took too long to export it")
