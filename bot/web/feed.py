"""Keeps one page up to date over a WebSocket: first all that it may see, then each change."""

import asyncio
from contextlib import suppress

from aiohttp import web

from bot.web.history import HistoryEntry
from bot.web.state import Changes, PlaygroundState
from bot.web.views import View, entry_view


async def feed(request: web.Request, state: PlaygroundState, person: str) -> web.WebSocketResponse:
    async def send(entries: list[HistoryEntry], changes: Changes) -> None:
        with suppress(ConnectionError):
            unread, messages = state.unread(person), await _views(entries)
            await socket.send_json({"reset": True, "messages": messages, "unread": unread})
            while change := await changes.get():
                update: View = {}
                if change.entry and change.removed:
                    update["removed"] = change.entry.id
                elif change.entry:
                    update["messages"] = await _views([change.entry])
                if changes.empty() and (latest := state.unread(person)) != unread:
                    update["unread"] = unread = latest
                if update:
                    await socket.send_json(update)
        await socket.close()

    socket = web.WebSocketResponse(heartbeat=30, timeout=1, compress=False, max_msg_size=1024)
    await socket.prepare(request)
    with state.watch(person) as changes:
        async with asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(send(state.visible_to(person), changes))
            async for _ in socket:  # the page sends nothing, but reading notices that it has left
                pass
            sending.cancel()
    return socket


async def _views(entries: list[HistoryEntry]) -> list[View]:
    return await asyncio.to_thread(list, map(entry_view, entries))
