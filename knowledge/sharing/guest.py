"""The knowledge base in a process that does not own the index."""

import asyncio
import contextlib
import json
import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter

from config.errors import SetupError
from config.workspace import SETTINGS_FILE, Workspace
from knowledge.curation import UNCURATED, Curation
from knowledge.indexing.following import fingerprint
from knowledge.indexing.progress import Listener
from knowledge.inventory import Disagreement, ListedDocument
from knowledge.passages.attachments import Attachments
from knowledge.passages.excerpts import Excerpt
from knowledge.permissions.authority import Employee
from knowledge.results import Findings, IndexState, Passage, Problem, Progress, Reindexed
from knowledge.sharing.owner import OwnedKnowledgeBase
from knowledge.sharing.wire import LONGEST_LINE, line, short_address, socket_file
from knowledge.sources import Catalog

T = TypeVar("T")

PATIENCE = 120
"""Seconds to wait for an owner that is still opening, and perhaps repairing, the index."""


class SharedKnowledgeBase:
    """Asks the owner, and becomes the owner if that one leaves."""

    def __init__(
        self,
        workspace: Workspace,
        take_over: Callable[[Workspace], Awaitable[OwnedKnowledgeBase | None]],
    ) -> None:
        self._workspace = workspace
        self._take_over = take_over
        self._taking_over = asyncio.Lock()
        self._owner: OwnedKnowledgeBase | None = None
        self._attachments = Attachments()
        self._settings_differ = False
        self._curation = UNCURATED

    async def search(
        self,
        question: str,
        collections: Collection[str],
        *,
        history: Sequence[str] = (),
        limit: int | None = None,
        judge: bool = True,
        reader: Employee | None = None,
    ) -> Findings:
        findings = await self._call(
            "search",
            Findings,
            question=question,
            collections=list(collections),
            history=list(history),
            limit=limit,
            judge=judge,
            reader=reader,
            curation=self._curation,
        )
        if not self._settings_differ:
            return findings
        kept = await self._still_allowed(findings.passages)
        return Findings(findings.found and kept[:1] == findings.passages[:1], kept, question)

    async def document(
        self, source: str, collections: Collection[str], reader: Employee | None = None
    ) -> list[Passage]:
        passages = await self._call(
            "document", list[Passage], source=source, collections=list(collections), reader=reader
        )
        return list(await self._still_allowed(passages)) if self._settings_differ else passages

    async def readable(
        self,
        collections: Collection[str],
        reader: Employee | None = None,
        *,
        among: Collection[str] | None = None,
        ask_services: bool = False,
    ) -> dict[str, str]:
        return await self._call(
            "readable",
            dict[str, str],
            collections=list(collections),
            reader=reader,
            among=None if among is None else list(among),
            ask_services=ask_services,
        )

    def expect(self, question: str, collections: Collection[str], *, judge: bool = True) -> None:
        if self._owner:
            self._owner.curate(self._curation)
            self._owner.expect(question, collections, judge=judge)

    async def reindex(
        self, on_progress: Listener | None = None, *, remote: bool = True
    ) -> Reindexed:
        result = await self._call("reindex", Reindexed, on_progress=on_progress, remote=remote)
        if self._settings_differ:
            reason = "the running Askdesk has other settings; send it `reload`, or restart it"
            result.problems.append(Problem(SETTINGS_FILE, reason, warning=True))
        return result

    async def follow(self, url: str) -> None:
        await self._call("follow", type(None), url=url)

    async def follow_missed(self, listening_since: float) -> None:
        await self._call("follow_missed", type(None), listening_since=listening_since)

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return await self._call("embed", list[list[float]], texts=list(texts))

    async def rate(self, question: str, texts: Sequence[str]) -> list[float]:
        return await self._call("rate", list[float], question=question, texts=list(texts))

    async def read(self, name: str, content: bytes) -> Excerpt:
        return await self._attachments.read(self._workspace, name, content)

    async def state(self) -> IndexState:
        return await self._call("state", IndexState)

    async def check(self, *, thorough: bool) -> None:
        await self._call("check", type(None), thorough=thorough)

    async def indexed(self) -> dict[str, str]:
        return await self._call("indexed", dict[str, str])

    async def inventory(self, collections: Collection[str]) -> list[ListedDocument]:
        return await self._call("inventory", list[ListedDocument], collections=list(collections))

    async def disagreements(self, collections: Collection[str]) -> list[Disagreement]:
        return await self._call("disagreements", list[Disagreement], collections=list(collections))

    def curate(self, curation: Curation) -> None:
        self._curation = curation

    async def use(self, workspace: Workspace) -> None:
        if self._owner:
            await self._owner.use(workspace)
        self._workspace = workspace

    async def _still_allowed(self, passages: Sequence[Passage]) -> tuple[Passage, ...]:
        """The owner may not know yet that a collection's documents have readers of their own."""
        collections, catalog = self._workspace.settings.collections, Catalog(self._workspace)
        try:
            return tuple(
                p
                for p in passages
                if catalog.collection_of(p.source, p.collection) == p.collection
                and not collections[p.collection].per_document
            )
        finally:
            await catalog.close()

    async def _call(self, method: str, returns: type[T], **arguments: Any) -> T:
        deadline = None
        while self._owner is None:
            with contextlib.suppress(ConnectionError, FileNotFoundError):
                return TypeAdapter(returns).validate_python(await self._ask(method, **arguments))
            async with self._taking_over:
                self._owner = self._owner or await self._take_over(self._workspace)
            deadline = deadline or time.monotonic() + PATIENCE
            if time.monotonic() > deadline:
                raise SetupError(
                    "Another Askdesk holds the index and does not answer. Stop it, and try again."
                )
            await asyncio.sleep(0.05)
        self._settings_differ = False
        return cast(T, await getattr(self._owner, method)(**arguments))

    async def _ask(self, method: str, on_progress: Listener | None = None, **arguments: Any) -> Any:
        with short_address(socket_file(self._workspace)) as address:
            reader, writer = await asyncio.open_unix_connection(address, limit=LONGEST_LINE)
        with contextlib.closing(writer):
            writer.write(line(method=method, arguments=arguments))
            while (received := await reader.readline()).endswith(b"\n"):
                message = json.loads(received)
                if "error" in message:
                    raise SetupError(message["error"])
                if "result" in message:
                    self._settings_differ = message["settings"] != fingerprint(self._workspace)
                    return message["result"]
                if on_progress:
                    on_progress(Progress(**message["progress"]))
        raise ConnectionResetError
