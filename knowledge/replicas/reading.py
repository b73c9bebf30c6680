"""Reading documents for the shared index: the leader's pass, and a helper's part in it."""

import asyncio
import json
from collections.abc import Mapping, Sequence, Set
from contextlib import aclosing, suppress
from dataclasses import asdict, replace
from typing import Any

from knowledge.document import Unreadable
from knowledge.holds.gate import Gate
from knowledge.index.filling import batches
from knowledge.index.records import Version
from knowledge.indexing.progress import Stage
from knowledge.indexing.reading import SourcePass
from knowledge.replicas.absent_folders import unmounted, unwritten
from knowledge.replicas.team import Team
from knowledge.results import Problem
from knowledge.sources import Entry, Fetched, Scan
from knowledge.sources.folder_walk import KEPT
from knowledge.sources.scan import is_url
from knowledge.sources.scan_cache import ScanCache
from knowledge.worker_process import WorkerProcess

DOCUMENTS_IN_A_TASK = 8
GATE, SHARES = "gate", "shares"


class LeadingPass(SourcePass):
    def __init__(self, team: Team) -> None:
        super().__init__(team.index, team.setup)
        self._team = team

    async def scan(self, *, remote: bool) -> Scan:
        scan = await super().scan(remote=remote)
        await self._team.share_scans(self._team.index.facts)
        indexed = await self._index.documents()
        known = {*indexed, *await self._index.failures()}
        unseen = known - await self._stamp_files(scan, known)
        unseen = {s for s in unseen if not (is_url(s) or scan.may_still_exist(s))}
        # This replica did not see them go, so they may only be missing here.
        await self._keep_absent_folders(scan, unseen, indexed)
        unseen = {source for source in unseen if not scan.may_still_exist(source)}
        scan.unlisted |= unseen - await self._team.board.missed_by_all(unseen, self._team.policy)
        return scan

    async def _keep_absent_folders(
        self, scan: Scan, unseen: Set[str], indexed: Mapping[str, Version]
    ) -> None:
        board = self._team.board
        not_written = await asyncio.to_thread(unwritten, self._setup)
        scan.unlisted |= {source for source in unseen if source.startswith(not_written)}
        before = json.loads(await board.note(SHARES) or "{}")
        shares = dict(before)
        bare = await asyncio.to_thread(unmounted, self._setup, scan, unseen, shares)
        if shares != before:
            await board.post(SHARES, json.dumps(shares).encode(), self._team.policy)
        for folder, source in bare.items():
            scan.unlisted.add(folder)
            if source in indexed and (collection := indexed[source].collection):
                reason = f"it is empty, or not mounted; {KEPT}"
                scan.problems.append(Problem(folder, reason, collection, sweeping=True))

    async def _stamp_files(self, scan: Scan, known: Set[str]) -> Set[str]:
        """Gives those that this replica has seen, now or earlier."""
        seen = await asyncio.to_thread(ScanCache, self._setup.workspace.state / "files.json")
        files = {source: stamps for source, stamps in seen.facts.items() if source in known}
        for at, entry in enumerate(scan.entries):
            if not is_url(entry.source):
                files[entry.source] = await self._stamps(entry, seen.facts.get(entry.source))
                scan.entries[at] = replace(entry, stamp=files[entry.source][1])
        await asyncio.to_thread(seen.replace, files)
        return files.keys()

    async def _stamps(self, entry: Entry, before: list[str] | None) -> list[str]:
        """This copy's stamp, and one that is the same for every replica's: its digest."""
        if entry.stamp and before and before[0] == entry.stamp:
            return before
        try:
            return [entry.stamp, (await self._fetch(entry, ""))[1]]
        except Unreadable:
            return ["", ""]

    async def _read_all(self, due: Sequence[Entry], stage: Stage) -> None:
        team = self._team
        if team.queue and len(due) > DOCUMENTS_IN_A_TASK:
            known = self._gate.known_of(entry.source for entry in due)
            await team.board.post(GATE, json.dumps(known).encode(), team.policy)
            parts, due = list(batches(due, DOCUMENTS_IN_A_TASK)), list[Entry]()
            jobs = [list(map(self._briefing, part)) for part in parts]
            async with aclosing(team.hand_out("reading", jobs)) as results:
                async for number, result in results:
                    read = self._take_in(result) if result else ()
                    due += (entry for entry in parts[number] if entry.source not in read)
                    if read:
                        stage.advance(len(read))
            self._known |= await self._index.documents([entry.source for entry in due])
        await super()._read_all(due, stage)

    def _briefing(self, entry: Entry) -> list[Any]:
        return [asdict(entry), self._readers(entry), self._failures.get(entry.source)]

    def _take_in(self, result: dict[str, Any]) -> list[str]:
        self.outcomes |= result["outcomes"]
        self.problems += (Problem(**problem) for problem in result["problems"])
        self._gate.admitted.update(result["admitted"])
        return list(result["read"])


class _NotHere(Exception):
    """This replica cannot get the document as its leader has it."""


class HelpingPass(SourcePass):
    """Reads what it is given. What it cannot get, it leaves to the leader."""

    def __init__(self, team: Team, gate: Gate) -> None:
        super().__init__(team.index, team.setup)
        self._gate = gate

    @staticmethod
    async def leaders_gate(team: Team) -> Gate:
        known = json.loads(await team.board.note(GATE))
        return await asyncio.to_thread(Gate.like, team.setup.workspace, known)

    async def help_with(self, job: list[Any], worker: WorkerProcess) -> dict[str, Any] | None:
        entries, read = [Entry(**entry) for entry, _, _ in job], []
        self._readers_of = {entry["source"]: readers for entry, readers, _ in job}
        self._failures = {entry["source"]: tuple(failure) for entry, _, failure in job if failure}
        self._known = await self._index.documents(self._readers_of)
        for entry in entries:
            with suppress(_NotHere):
                await self._update_or_report(entry, worker)
                read.append(entry.source)
        if not read:
            return None
        return {
            "read": read,
            "outcomes": self.outcomes,
            "problems": list(map(asdict, self.problems)),
            "admitted": list(self._gate.admitted.intersection(read)),
        }

    async def _fetch(self, entry: Entry, etag: str) -> tuple[Fetched | None, str]:
        try:
            fetched, digest = await super()._fetch(entry, etag)
        except Unreadable:
            raise _NotHere from None
        if not is_url(entry.source) and digest != entry.stamp:
            raise _NotHere
        return fetched, digest

    def _readers(self, entry: Entry) -> str:
        return str(self._readers_of[entry.source])
