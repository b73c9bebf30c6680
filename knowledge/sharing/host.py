"""The owner's side of the socket."""

import asyncio
import contextlib
import json
import logging
from collections.abc import AsyncIterator
from typing import Any

from pydantic import TypeAdapter

from config.errors import SetupError
from knowledge.curation import Curation
from knowledge.indexing.following import fingerprint
from knowledge.permissions.authority import Employee
from knowledge.sharing.owner import OwnedKnowledgeBase
from knowledge.sharing.wire import LONGEST_LINE, line, short_address, socket_file

log = logging.getLogger(__name__)


@contextlib.asynccontextmanager
async def hosting(owner: OwnedKnowledgeBase) -> AsyncIterator[None]:
    calls: set[asyncio.Task[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        call = asyncio.create_task(_answer(owner, reader, writer))
        calls.add(call)
        call.add_done_callback(calls.discard)
        call.add_done_callback(lambda _: writer.close())

    file = socket_file(owner.workspace)
    file.unlink(missing_ok=True)
    try:
        with short_address(file) as address:
            server = await asyncio.start_unix_server(accept, address, limit=LONGEST_LINE)
        file.chmod(0o600)
    except OSError as error:  # some shared drives hold no sockets
        log.warning("Other commands cannot use the index while this one runs: %s", error)
        yield
        return
    try:
        yield
    finally:
        server.close()
        file.unlink(missing_ok=True)
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)


async def _answer(
    owner: OwnedKnowledgeBase, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    def tell(**message: Any) -> None:
        if not writer.is_closing():
            writer.write(line(**message))

    try:
        request = json.loads(await reader.readline())
        name, arguments = request["method"], request["arguments"]
        if name == "reindex":
            arguments["on_progress"] = lambda progress: tell(progress=progress)
        for argument, kind in {"reader": Employee, "curation": Curation}.items():
            if arguments.get(argument):
                arguments[argument] = TypeAdapter(kind).validate_python(arguments[argument])
        calls = (
            owner.search,
            owner.document,
            owner.readable,
            owner.reindex,
            owner.follow,
            owner.follow_missed,
            owner.embed,
            owner.rate,
            owner.state,
            owner.check,
            owner.indexed,
            owner.inventory,
            owner.disagreements,
        )
        method: Any = {call.__name__: call for call in calls}[name]
        tell(result=await method(**arguments), settings=fingerprint(owner.workspace))
    except SetupError as error:
        tell(error=str(error))
    except Exception as error:
        tell(error=f"The Askdesk that holds the index failed with {type(error).__name__}.")
    with contextlib.suppress(ConnectionError):
        await writer.drain()
