"""The knowledge base in the one process that owns the index."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.curation import UNCURATED, Curation
from knowledge.damage import Damaged
from knowledge.index.index import Index
from knowledge.index.local import LocalIndex
from knowledge.indexing.compacting import compact, keep_compact
from knowledge.indexing.confirming import Confirmer
from knowledge.indexing.following import fingerprint, follow_settings
from knowledge.indexing.progress import Listener
from knowledge.indexing.rechecking import Rechecker
from knowledge.indexing.rota import Rota, always_ours
from knowledge.indexing.run import ReindexRun
from knowledge.indexing.watching import Watcher
from knowledge.inventory import Disagreement, ListedDocument, find_disagreements, list_documents
from knowledge.models import Models
from knowledge.passages.attachments import Attachments
from knowledge.passages.excerpts import Excerpt
from knowledge.permissions.authority import Employee
from knowledge.permissions.rights import ANY_EMPLOYEE, Rights
from knowledge.results import Findings, IndexState, Passage, Problem, Reindexed
from knowledge.search.query import query_for
from knowledge.search.scheduling import Searcher
from knowledge.search.searching import Wanted, whole_document
from knowledge.search.view import View
from knowledge.setup import Setup
from knowledge.sources import Catalog
from knowledge.sources.scan import is_url
from knowledge.text.keywords import normalized

log = logging.getLogger(__name__)

T = TypeVar("T")

LONGEST_TEXT = 2000
REBUILD_SECONDS = 10
"""How long a search waits for a lost index to be made again."""


class OwnedKnowledgeBase:
    def __init__(self, workspace: Workspace, *, serving: bool) -> None:
        self._setup = _setup(workspace)
        self._serving = serving
        self._curation = UNCURATED
        self._index, self._writer = self._new_index()
        self._searcher = Searcher(self._index)
        self._attachments = Attachments()
        self._run: ReindexRun | None = None
        self._problems: tuple[Problem, ...] = ()
        self._watcher: Watcher | None = None
        self._confirmer = self._new_confirmer()
        self._rechecker = Rechecker(self._read_followed)
        self._changing = asyncio.Lock()
        self._rebuilding: asyncio.Task[None] | None = None
        self._compacting: asyncio.Task[None] | None = None

    @property
    def workspace(self) -> Workspace:
        return self._setup.workspace

    async def open(self) -> None:
        await self._index.open()
        await self._follow_settings()
        self._compacting = asyncio.create_task(keep_compact(self._writer))

    async def close(self) -> None:
        await self._stop_watching()
        if self._compacting:
            self._compacting.cancel()
            await asyncio.wait([self._compacting])
        if self._rebuilding:
            self._rebuilding.cancel()
        if self._run:
            self._run.task.cancel()
            await asyncio.gather(self._run.task, return_exceptions=True)
        await self._searcher.close()
        await self._setup.catalog.close()
        await self._index.close()

    async def search(
        self,
        question: str,
        collections: Collection[str],
        *,
        history: Sequence[str] = (),
        limit: int | None = None,
        judge: bool = True,
        reader: Employee | None = None,
        curation: Curation | None = None,
    ) -> Findings:
        """Another process gives its own `curation`."""
        query, curation = query_for(question, history), curation or self._curation
        wanted = Wanted(query, frozenset(collections), limit, judge, curation=curation)

        async def look(setup: Setup, rights: Rights) -> tuple[Findings, set[str]]:
            findings = await self._searcher.search(setup, replace(wanted, rights=rights))
            return findings, {p.source for p in findings.passages if p.limited}

        return await self._look_up(collections, reader, look)

    async def document(
        self, source: str, collections: Collection[str], reader: Employee | None = None
    ) -> list[Passage]:
        async def look(setup: Setup, rights: Rights) -> tuple[list[Passage], set[str]]:
            passages = await whole_document(self._index, setup, source, collections, rights)
            return passages, {p.source for p in passages if p.limited}

        return await self._look_up(collections, reader, look)

    async def readable(
        self,
        collections: Collection[str],
        reader: Employee | None = None,
        *,
        among: Collection[str] | None = None,
        ask_services: bool = False,
    ) -> dict[str, str]:
        async def look(setup: Setup, rights: Rights) -> tuple[dict[str, str], set[str]]:
            indexed = (await self._index.documents(among)).values()
            documents = await View(self._index, setup, collections, rights).readable(indexed)
            limited = {d.source for d in documents if d.limited and ask_services}
            return {d.source: d.collection for d in documents}, limited

        return await self._look_up(collections, reader, look)

    def expect(self, question: str, collections: Collection[str], *, judge: bool = True) -> None:
        wanted = Wanted(query_for(question, ()), frozenset(collections), None, judge)
        self._searcher.expect(self._setup, replace(wanted, curation=self._curation))

    async def reindex(
        self, on_progress: Listener | None = None, *, remote: bool = True
    ) -> Reindexed:
        return await self._reindex(remote, on_progress)

    async def follow(self, url: str) -> None:
        if await self._setup.catalog.follow(url):
            await self._read_followed()

    async def follow_missed(self, listening_since: float) -> None:
        async with self._changing:
            self._rechecker.follow_missed(self._setup.catalog, self._rota(), listening_since)

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        if not texts:
            return []
        plain = [normalized(text[:LONGEST_TEXT]) or "-" for text in texts]
        return [vector.tolist() for vector in await self._setup.models.embedder.questions(plain)]

    async def rate(self, question: str, texts: Sequence[str]) -> list[float]:
        asked, *plain = (normalized(text[:LONGEST_TEXT]) or "-" for text in (question, *texts))
        return await self._setup.models.reranker.scores(asked, plain) if plain else []

    async def read(self, name: str, content: bytes) -> Excerpt:
        return await self._attachments.read(self.workspace, name, content)

    async def state(self) -> IndexState:
        setup = self._setup
        state = await self._mending(lambda: self._index.state(setup.unembedded, setup.lifetimes))
        stale = await asyncio.to_thread(setup.catalog.count_stale) if setup.catalog.remotes else {}
        state = replace(state, unconfirmed=state.unconfirmed | stale)
        return replace(state, problems=self._problems, sources=setup.catalog.states())

    async def check(self, *, thorough: bool) -> None:
        await self._mending(partial(self._index.check, thorough=thorough))
        if self._index.lost and self._serving:
            self._rebuild()  # The last try may have failed.
        await self._insist_on_documents()

    async def indexed(self) -> dict[str, str]:
        documents = (await self._mending(self._index.documents)).values()
        places = {d.source: d.collection for d in documents if d.collection and not d.readers}
        per_document = self._setup.lifetimes
        return places | (await self.readable(per_document) if per_document else {})

    async def inventory(self, collections: Collection[str]) -> list[ListedDocument]:
        return await self._mending(lambda: list_documents(self._index, self._setup, collections))

    async def disagreements(self, collections: Collection[str]) -> list[Disagreement]:
        return await self._mending(
            lambda: find_disagreements(self._index, self._setup, collections)
        )

    def curate(self, curation: Curation) -> None:
        self._curation = curation

    async def use(self, workspace: Workspace) -> None:
        if workspace.settings.qdrant != self.workspace.settings.qdrant:
            raise SetupError("qdrant: the index cannot move while it is open. Restart Askdesk.")
        new = await asyncio.to_thread(_setup, workspace)
        if self._serving:
            await new.models.fetch(load=True)
        async with self._changing, contextlib.AsyncExitStack() as stack:
            await self._stop_watching()
            if self._run:
                stack.callback((await self._run.interrupt()).release)
            old = self._setup
            self._adopt(new)
            # A problem names its document, which may be in a narrower collection now.
            self._problems = await asyncio.to_thread(_still_in_place, self._problems, old, new)
            await old.catalog.close()
            try:
                await self._follow_settings()
            except SetupError as error:  # the check of each hit follows them all the same
                log.warning("Documents stay hidden until a reindex moves them. %s", error)
        if self._watcher and fingerprint(workspace) != fingerprint(old.workspace):
            self._watcher.refresh(remote=True)

    async def _reindex(self, remote: bool, on_progress: Listener | None = None) -> Reindexed:
        async def join() -> Reindexed:
            async with self._changing:
                if self._run is None or self._run.over:
                    self._run = self._new_run()
                run = self._run
            return await run.join(on_progress, remote=remote or self._index.lost)

        result = await self._mending(join)
        if not self._serving:  # This process is about to end.
            await compact(self._writer)
        not_seen_again = () if remote else (p for p in self._problems if is_url(p.source))
        self._problems = tuple(dict.fromkeys([*not_seen_again, *result.problems]))
        return result

    async def _read_followed(self) -> None:
        if self._watcher:  # which does not wait for a run that may take hours
            self._watcher.refresh(remote=False)
        else:
            await self._reindex(False)

    async def _look_up(
        self,
        collections: Collection[str],
        reader: Employee | None,
        look: Callable[[Setup, Rights], Awaitable[tuple[T, set[str]]]],
    ) -> T:
        async def once(setup: Setup) -> T:
            if self._index.lost:
                await asyncio.wait([self._rebuild()], timeout=REBUILD_SECONDS)
                await self._insist_on_documents()
            await self._rechecker.catch_up(setup.catalog)
            if setup.lifetimes.keys().isdisjoint(collections):
                return (await look(setup, ANY_EMPLOYEE))[0]
            await self._confirmer.catch_up()
            return await setup.enquiries.on_behalf_of(reader, partial(look, setup))

        while True:
            setup, space = self._setup, self._index.space
            found = await self._mending(partial(once, setup))
            if setup is self._setup and space == self._index.space:  # or it may be out of date
                return found

    async def _mending(self, use_index: Callable[[], Awaitable[T]]) -> T:
        """If this meets damage, discard what is damaged and try once more."""
        with contextlib.suppress(Damaged):
            return await use_index()
        async with self._changing, contextlib.AsyncExitStack() as stack:
            if self._index.damaged:
                if self._run:
                    stack.callback((await self._run.interrupt()).release)
                await self._index.open()
                await self._move_documents()
        if self._index.lost and self._serving:
            self._rebuild()
        return await use_index()

    def _rebuild(self) -> asyncio.Task[None]:
        async def rebuild() -> None:
            try:
                await self._reindex(True)
            except SetupError as error:
                log.error("Rebuilding the index failed: %s", error)

        if self._rebuilding is None or self._rebuilding.done():
            self._rebuilding = asyncio.create_task(rebuild())
        return self._rebuilding

    async def _insist_on_documents(self) -> None:
        """An index that is still being read again would pass for one that has no answer."""
        if self._index.lost:
            raise SetupError(
                f"{await self._index.fact('lost')}, so the index was discarded. "
                "A running server rebuilds it, and so does `askdesk reindex`."
            )

    async def _follow_settings(self) -> None:
        setup = self._setup
        if self._serving and setup.workspace.settings.retrieval.watch:
            self._watcher = Watcher(setup, self._reindex, self._rota())
        self._confirmer = self._new_confirmer()
        if self._serving:
            self._confirmer.start()
            self._rechecker.start(setup.catalog, self._rota())
        await self._move_documents()

    def _adopt(self, setup: Setup) -> None:
        self._setup = setup

    async def _move_documents(self) -> None:
        await follow_settings(self._writer, self._setup)

    def _new_index(self) -> tuple[Index, Index]:
        """The one to search, and the one to change."""
        return (index := LocalIndex(self.workspace)), index

    def _new_run(self) -> ReindexRun:
        return ReindexRun(self._writer, lambda: self._setup, serving=self._serving)

    def _rota(self) -> Rota:
        return always_ours

    def _new_confirmer(self) -> Confirmer:
        def read_again() -> None:
            if self._watcher:
                self._watcher.refresh(remote=True)

        return Confirmer(self._writer, self._setup, read_again, self._rota())

    async def _stop_watching(self) -> None:
        await self._confirmer.stop()
        await self._rechecker.stop()
        watcher, self._watcher = self._watcher, None
        if watcher:
            await watcher.stop()


def _still_in_place(problems: Sequence[Problem], *setups: Setup) -> tuple[Problem, ...]:
    return tuple(
        problem
        for problem in problems
        if len({s.catalog.collection_of(problem.source, problem.collection) for s in setups}) == 1
    )


def _setup(workspace: Workspace) -> Setup:
    return Setup(workspace, Catalog(workspace), Models(workspace))
