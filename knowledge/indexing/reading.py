"""The first stage: compare the sources with the index, and read what has changed."""

import asyncio
import hashlib
import time
from collections.abc import Iterator, Sequence
from typing import Literal

from config.workspace import Workspace
from knowledge import readers
from knowledge.document import Blank, Gone, Unreadable
from knowledge.holds.gate import Gate
from knowledge.holds.records import Hold
from knowledge.index.index import Index
from knowledge.index.records import Version
from knowledge.indexing import preparing
from knowledge.indexing.progress import Listener, Stage
from knowledge.models.encoder import CORES
from knowledge.permissions.readers import UNKNOWN
from knowledge.results import Problem
from knowledge.setup import Setup
from knowledge.sources import Entry, Fetched, Scan
from knowledge.text.document_dates import day_of
from knowledge.worker_process import WorkerDied, WorkerProcess

Outcome = Literal["added", "changed", "removed", "unchanged"]

FILES_WORTH_A_WORKER = 30
GONE, HELD = "gone", "held"


def reading_worker(workspace: Workspace) -> WorkerProcess:
    settings = workspace.settings.retrieval
    return WorkerProcess(settings.read_seconds, settings.read_megabytes)


class SourcePass:
    """One pass over the sources."""

    def __init__(self, index: Index, setup: Setup) -> None:
        self._index = index
        self._setup = setup
        self._settings = setup.workspace.settings.retrieval
        self._passwords = readers.pdf_passwords(setup.workspace)
        self.outcomes: dict[str, Outcome] = {}
        self.problems: list[Problem] = []

    async def scan(self, *, remote: bool) -> Scan:
        return await self._setup.catalog.scan(remote=remote)

    async def run(self, scan: Scan, tell: Listener) -> None:
        collections = self._setup.workspace.settings.collections
        restricted = [name for name, collection in collections.items() if collection.restricted]
        self._permissions = scan.permissions
        self._setup.enquiries.forget()
        await self._index.confirm(scan.permissions)
        self._gate = await Gate.over(self._index, self._setup.workspace, restricted)
        self._known = await self._index.documents()
        self._failures = await self._index.failures()
        self.problems += scan.problems
        due = await asyncio.to_thread(lambda: [e for e in scan.entries if self._is_due(e)])

        listed = {entry.source for entry in scan.entries}
        unlisted = {*self._known, *self._failures, *self._gate.holds} - listed
        gone = [source for source in unlisted if not scan.may_still_exist(source)]
        for source in gone:
            await self._remove(source)
            await self._index.set_failure(source, None)

        await self._read_all(due, Stage("reading", len(due), tell))
        await self._gate.close(self._index, scan, gone)

    async def _read_all(self, due: Sequence[Entry], stage: Stage) -> None:
        queue, count = iter(due), min(CORES, 1 + len(due) // FILES_WORTH_A_WORKER)
        lanes = [asyncio.create_task(self._lane(queue, stage)) for _ in range(count)]
        try:
            await asyncio.gather(*lanes)
        finally:
            for lane in lanes:
                lane.cancel()
            await asyncio.wait(lanes)

    def _is_due(self, entry: Entry) -> bool:
        """Settles, without opening it, a document that is as it was."""
        printable = entry.source.encode(errors="replace").decode()
        if printable != entry.source:
            reason = "its name is not valid Unicode; rename it"
            self.problems.append(Problem(printable, reason, entry.collection))
            return False
        old = self._known.get(entry.source)
        if not entry.stamp:
            return True
        failure = self._failures.get(entry.source)
        if failure and failure[0] in (self._attempt(entry), self._attempt(entry, today=True)):
            self._report_failure(entry, failure[1])
            return False
        hold = self._gate.holds.get(entry.source)
        unchanged = failure and failure[0] == HELD + self._attempt(entry)
        if hold and unchanged and self._gate.widens(hold.origin, entry.collection):
            self._report_hold(hold)
            return False
        now = entry.stamp, self._recipe(entry)
        if old and not self._has_moved(old, entry) and (old.stamp, old.recipe) == now:
            self.outcomes[entry.source] = "unchanged"
            self._warn(entry, old.warnings)
            return False
        return True

    async def _lane(self, queue: Iterator[Entry], stage: Stage) -> None:
        async with reading_worker(self._setup.workspace) as worker:
            for entry in queue:
                await self._update_or_report(entry, worker)
                stage.advance()

    async def _update_or_report(self, entry: Entry, worker: WorkerProcess) -> None:
        try:
            await self._update(entry, worker)
        except Unreadable as error:
            if isinstance(error, Blank):
                await self._remove(entry.source)
            elif isinstance(error, Gone):
                await self._note_gone(entry.source, str(error))
            self._report_failure(entry, str(error))

    async def _note_gone(self, source: str, reason: str) -> None:
        """Once may be the site's mistake. The second time, the document goes."""
        if self._failures.get(source) == (GONE, reason):
            await self._remove(source)
        await self._index.set_failure(source, (GONE, reason))

    async def _remove(self, source: str) -> None:
        await self._index.remove(source)
        if self._known.pop(source, None):
            self.outcomes[source] = "removed"

    async def _update(self, entry: Entry, worker: WorkerProcess) -> None:
        old = self._known.get(entry.source)
        moved = old is not None and self._has_moved(old, entry)
        if old and moved:
            # Its new readers may see it only once we know that it still has the same content.
            old = self._known[entry.source] = await self._index.amend(old, collection="")
        doubted = moved and self._gate.was_restricted(entry.source)
        current = old if old and old.recipe == self._recipe(entry) and not doubted else None

        fetched, digest = await self._fetch(entry, current.etag if current else "")
        if current and (fetched is None or digest == current.digest):
            etag = fetched.etag if fetched else current.etag
            place = {"collection": entry.collection, "readers": self._readers(entry)}
            await self._index.amend(current, **place if moved else {}, stamp=entry.stamp, etag=etag)
            if entry.source in self._failures:
                await self._index.set_failure(entry.source, None)
            self._warn(entry, current.warnings)
            self.outcomes[entry.source] = "changed" if moved else "unchanged"
            return
        if fetched is None:
            raise Unreadable("its server says that it has not changed, but never sent it")
        await self._read(entry, fetched, digest, worker)

    async def _fetch(self, entry: Entry, etag: str) -> tuple[Fetched | None, str]:
        """The content and its digest, unless `etag` still holds."""
        if not (fetched := await self._setup.catalog.fetch(entry, etag)):
            return None, ""
        return fetched, await asyncio.to_thread(_digest, fetched.content, fetched.warning)

    async def _read(
        self, entry: Entry, fetched: Fetched, digest: str, worker: WorkerProcess
    ) -> None:
        job = entry.name, entry.title, fetched.content, self._passwords, self._settings.passage_size
        try:
            result = await worker.call(preparing.prepare, entry.source, *job)
        except (Unreadable, WorkerDied) as error:
            # A death may have been the machine's fault, so it holds for today only.
            attempt = self._attempt(entry, today=isinstance(error, WorkerDied))
            await self._index.set_failure(entry.source, (attempt, str(error)))
            raise error if isinstance(error, Unreadable) else Unreadable(str(error)) from None
        warnings = "; ".join(filter(None, (result.warnings, fetched.warning)))
        version = Version(
            entry.source,
            entry.collection,
            result.title,
            result.named,
            warnings,
            entry.stamp,
            fetched.etag,
            digest,
            self._recipe(entry),
            date=result.date or day_of(fetched.modified or entry.modified),
            readers=self._readers(entry),
        )
        old = self._known.get(entry.source)
        shown = await self._index.texts(old) if old and old.collection else []
        texts = [passage.cut.text for passage in result.passages if not passage.cut.describes]
        attempt, origin = self._failures.get(entry.source, ("", ""))
        held_from = origin if attempt.startswith(HELD) else ""
        if hold := await asyncio.to_thread(self._gate.admit, version, texts, shown, held_from):
            await self._remove(entry.source)
            await self._index.set_failure(entry.source, (HELD + self._attempt(entry), hold.origin))
            self._report_hold(hold)
            return
        await self._index.put(version, result.passages)
        self.outcomes[entry.source] = "changed" if old else "added"
        if entry.source in self._failures:
            await self._index.set_failure(entry.source, None)
        self._warn(entry, warnings)

    def _has_moved(self, old: Version, entry: Entry) -> bool:
        """Also when its collection has taken up `access: source`, or given it up."""
        per_document = entry.collection in self._setup.lifetimes
        return (old.collection, bool(old.readers)) != (entry.collection, per_document)

    def _readers(self, entry: Entry) -> str:
        if entry.collection not in self._setup.lifetimes:
            return ""
        said = self._permissions.get(entry.source)
        return (said.readers if said and said.stamp == entry.stamp else UNKNOWN).key

    def _warn(self, entry: Entry, reason: str) -> None:
        if reason:
            self.problems.append(Problem(entry.source, reason, entry.collection, warning=True))

    def _report_failure(self, entry: Entry, reason: str) -> None:
        stays = (old := self._known.get(entry.source)) and old.collection
        reason += "; its last good version stays in use" if stays else ""
        self.problems.append(Problem(entry.source, reason, entry.collection))

    def _report_hold(self, hold: Hold) -> None:
        """As a problem of a collection whose names not everyone may see."""
        place = hold.collection if hold.collection in self._setup.lifetimes else hold.origin
        reason = f"it is held, since its content is restricted in {hold.origin}; see `askdesk held`"
        self.problems.append(Problem(hold.source, reason, place, held=True))

    def _recipe(self, entry: Entry) -> str:
        versions = readers.VERSION, preparing.VERSION, self._settings.passage_size
        return ascii((*versions, entry.name, entry.title))

    def _attempt(self, entry: Entry, today: bool = False) -> str:
        """An unreadable file, which may take minutes to fail, is tried again when this changes."""
        caps = self._settings.read_seconds, self._settings.read_megabytes
        facts = entry.collection, entry.stamp, self._recipe(entry), self._passwords, caps
        return _digest(ascii((facts, today and time.strftime("%F"))).encode())


def _digest(content: bytes, warning: str = "") -> str:
    digest = hashlib.sha256(content)
    digest.update(warning.encode())
    return digest.hexdigest()
