"""Keeps one page up to date over a WebSocket: first all that it may see, then each change."""

import asyncio
from contextlib import suppress

from aiohttp import web

from bot.web.history_entry import HistoryEntry
from bot.web.state import Changes, PlaygroundState
from bot.web.views import View, entry_view


async def feed(request: web.Request, state: PlaygroundState, person: str) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(heartbeat=30, timeout=1, compress=False, max_msg_size=1024)
    await socket.prepare(request)
    with state.watch(person) as changes:
        entries = state.visible_to(person)
        async with asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(_send(socket, state, person, entries, changes))
            async for _ in socket:  # the page sends nothing, but reading notices that it has left
                pass
            sending.cancel()
    return socket


async def _send(
    socket: web.WebSocketResponse,
    state: PlaygroundState,
    person: str,
    entries: list[HistoryEntry],
    changes: Changes,
) -> None:
    with suppress(ConnectionError):
        unread = state.unread(person)
        await socket.send_json({"reset": True, "messages": await _views(entries), "unread": unread})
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


async def _views(entries: list[HistoryEntry]) -> list[View]:
    return await asyncio.to_thread(list, map(entry_view, entries))
