"""Folders and single files on this machine."""

import os
import stat
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from config.collections import Collection
from config.workspace import Workspace
from knowledge.document import Unreadable
from knowledge.readers import SUFFIXES, suffix_of, unsupported
from knowledge.readers.limits import MAX_FILE_BYTES, TOO_LARGE
from knowledge.results import Problem, SourceState
from knowledge.sources.claims import Claim, Patterns, folded, owner
from knowledge.sources.folder_walk import FolderWalk, is_ignored, stamp
from knowledge.sources.links import IDS_FILE, fill, read_ids
from knowledge.sources.scan import Entry, Scan, ancestry, is_url
from knowledge.sources.scan_cache import ScanCache


@dataclass(frozen=True)
class Root:
    """One entry of `sources`."""

    collection: str
    settings: Collection
    path: str
    """Canonical."""
    source: str
    """From the workspace, by way of any link that the settings name."""
    exclude: Patterns
    excluded_paths: tuple[str, ...]
    ids: dict[str, str]

    def claim(self, path: str) -> Claim | None:
        """A restriction holds in any letter case; an opening only as it is written."""
        spelling = folded if self.settings.restricted else str
        if not _within(spelling(path), spelling(self.path)):
            return None
        excluded = bool(self.settings.exclude) and (
            self.exclude.match(self.relative(path))
            or any(_within(folded(path), other) for other in self.excluded_paths)
        )
        return Claim(self.collection, self.settings, self.path.count("/"), excluded)

    def relative(self, path: str) -> str:
        """The path from this folder; for a single file, its name."""
        names = path.split("/")
        return "/".join(names[self.path.rstrip("/").count("/") + 1 :] or names[-1:])

    def source_of(self, path: str) -> str:
        if path == self.path:
            return self.source
        return f"{self.source}/{self.relative(path)}".removeprefix("./")


class Folders:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._memory = ScanCache(workspace.state / "folders.json")
        self._walked: set[str] | None = None
        """The folders and links that the last scan saw."""
        self.states: list[SourceState] = []
        self._locate()

    @property
    def paths(self) -> list[Path]:
        return list(dict.fromkeys(Path(root.path) for root in self._roots))

    def collections_of(self, sources: Iterable[str]) -> dict[str, str | None]:
        """By where each path leads now. A folder that several lie in is traced once."""
        traced = cache(self._canonical)

        def canonical(source: str) -> str:
            folder, _, name = source.rpartition("/")
            path = f"{traced(folder).rstrip('/')}/{name}"
            plain = name not in ("", ".", "..") and not os.path.islink(path)  # noqa: PTH114
            return path if plain else self._canonical(source)

        return {source: self._owner(canonical(source)) for source in sources}

    def is_affected_by(self, path: str) -> bool:
        holders = (root for root in self._roots if root.claim(path))
        if all(any(map(is_ignored, r.relative(path).split("/"))) for r in holders):
            return False
        if Path(path).is_symlink():  # Even an excluded one restricts what it leads to.
            return True
        if not Path(path).exists() and (self._walked is None or path in self._walked):
            return True
        return bool(self._owner(path)) and (suffix_of(path) in SUFFIXES or Path(path).is_dir())

    def link(self, source: str, collection: str) -> str | None:
        own = [root for root in self._roots if root.collection == collection]
        if not any(root.settings.link for root in own):
            return None
        path = self._canonical(source)
        roots = [root for root in own if root.claim(path)]
        if not roots or not (template := roots[0].settings.link):
            return None
        return fill(template, roots[0].relative(path), roots[0].ids)

    def read(self, entry: Entry) -> bytes:
        path = self._canonical(entry.source)
        if self._owner(path) != entry.collection:
            raise Unreadable("it was replaced by a link while it was being indexed")
        try:
            # Without O_NONBLOCK, opening a named pipe waits for ever.
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
            with os.fdopen(descriptor, "rb") as file:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode):
                    raise Unreadable("it is not an ordinary file")
                if status.st_size > MAX_FILE_BYTES:
                    raise Unreadable(TOO_LARGE)
                return file.read(status.st_size)
        except OSError as error:
            raise Unreadable(f"it cannot be opened ({error.strerror})") from error

    def scan(self) -> Scan:
        self._locate()
        roots = {root.path: root for root in reversed(self._roots)}
        walks = {root: self._walk(root, roots) for root in reversed(roots)}
        self._remember(list(walks.values()))
        self._walked = {path for walk in walks.values() for path in (*walk.folders, *walk.links)}
        held = dict(self._held(list(walks.values())))
        scan = Scan()
        seen: set[tuple[str, int]] = set()
        for path, walk in walks.items():
            root = roots[path]
            if path in held:
                walk.failures[path] = held[path]
            else:
                self._add_files(scan, root, walk, seen)
            for failed, reason in walk.failures.items():
                scan.unlisted.add(root.source_of(failed))
                scan.problems.append(replace(self._problem(root, failed, reason), sweeping=True))
            scan.problems += [
                self._problem(
                    root, link, "it is a link that leads out of the sources; not followed"
                )
                for link, target in walk.links.items()
                if self._owner(link) and not any(self._claims(target))
            ]
        self.states = [self._state_of(root, scan) for root in self._roots]
        return scan

    def _state_of(self, root: Root, scan: Scan) -> SourceState:
        def holds(found: Entry | Problem) -> bool:
            inside = root.source == "." or _within(found.source, root.source)
            return found.collection == root.collection and inside

        return SourceState(
            root.source,
            root.collection,
            "Folder",
            documents=sum(map(holds, scan.entries)),
            refreshed_at=None if root.source in scan.unlisted else time.time(),
            problems=tuple(filter(holds, scan.problems)),
        )

    def _walk(self, root: str, roots: dict[str, Root]) -> FolderWalk:
        mounts, names = (self._memory.facts.get(kind, {}) for kind in ("mounts", "names"))
        walk = FolderWalk(
            mounts, names, enters=lambda path: path not in roots and bool(self._owner(path))
        )
        walk.add(root)
        if (
            root in walk.missing
            and suffix_of(root) in SUFFIXES
            and not all(is_ignored(file.name) for file in Path(root).parent.glob("*"))
        ):
            walk.failures.clear()  # a single file, deleted from a folder that is still there
        return walk

    def _add_files(
        self, scan: Scan, root: Root, walk: FolderWalk, seen: set[tuple[str, int]]
    ) -> None:
        if root.path in walk.missing and not walk.failures:
            scan.problems.append(self._problem(root, root.path, "it does not exist"))
        if walk.files and "{id}" in (root.settings.link or "") and not root.ids:
            reason = f"its `link` has {{id}}, but no {IDS_FILE} in it gives the ids"
            scan.problems.append(self._problem(root, root.path, reason))
        scan.skipped.update(
            (collection, _printable(suffix_of(path.rpartition("/")[2])))
            for path in walk.others
            if (collection := self._owner(path))
        )
        for path, status in sorted(walk.files.items()):
            identity = (folded(path), status.st_ino)
            if identity in seen or not (collection := self._owner(path)):
                continue
            seen.add(identity)
            name = path.rpartition("/")[2]
            if suffix_of(name) not in SUFFIXES:
                scan.problems.append(self._problem(root, path, unsupported(name)))
            elif (source := root.source_of(path)) != _printable(source):
                scan.problems.append(self._problem(root, path, "its name is not UTF-8; rename it"))
            else:
                entry = Entry(source, collection, name, "", stamp(status), status.st_mtime)
                scan.entries.append(entry)

    def _problem(self, root: Root, path: str, reason: str) -> Problem:
        collection = self._owner(path) or root.collection
        return Problem(_printable(root.source_of(path)), reason, collection)

    def _held(self, walks: list[FolderWalk]) -> Iterator[tuple[str, str]]:
        """Open folders around a restricted source that is gone: it may only have been renamed."""
        for root in self._roots:
            lost = root.settings.restricted and any(root.path in walk.missing for walk in walks)
            if lost and not any(root.claim(path) for walk in walks for path in walk.files):
                for other in self._roots:
                    if not other.settings.restricted and other.claim(root.path):
                        reason = f"it is not updated while the restricted {root.source} is missing"
                        yield other.path, f"{reason}; correct the sources of {root.collection}"

    def _remember(self, walks: list[FolderWalk]) -> None:
        failed = {path for walk in walks for path in walk.failures}
        facts = {
            kind: {
                path: fact
                for path, fact in self._memory.facts.get(kind, {}).items()
                if failed.intersection(ancestry(path))
            }
            for kind in ("links", "mounts", "names")
        }
        for walk in walks:
            facts["links"] |= walk.links
            facts["mounts"] |= walk.mounts
            facts["names"] |= walk.names
        self._memory.replace(facts)
        self._trace_links()

    def _locate(self) -> None:
        workspace = self._workspace
        self._secret = [folded(path.as_posix()) for path in workspace.never_indexed]
        self._roots = [
            _root(workspace, name, collection, written)
            for name, collection in workspace.settings.collections.items()
            for written in collection.sources
            if not is_url(written)
        ]
        self._roots += [
            _root(workspace, name, collection.model_copy(update={"link": None}), str(saved))
            for name, collection in workspace.settings.collections.items()
            if (saved := workspace.saved_answers(name)).is_dir()
        ]
        self._trace_links()

    def _trace_links(self) -> None:
        """A link in a restricted folder restricts the open documents that it leads to."""
        self._linked = {
            folded(target): Claim(claim.collection, claim.settings, -1, claim.excluded)
            for link, target in self._memory.facts.get("links", {}).items()
            for claim in self._claims(link)
            if claim.settings.restricted
        }

    def _canonical(self, source: str) -> str:
        return os.path.realpath(self._workspace.root / source)

    def _claims(self, path: str) -> list[Claim]:
        return [claim for root in self._roots if (claim := root.claim(path))]

    def _owner(self, path: str) -> str | None:
        spelt = folded(path)
        claims = self._claims(path)
        if not owner(claims) or any(_within(spelt, secret) for secret in self._secret):
            return None
        if self._linked:
            claims += [self._linked[above] for above in ancestry(spelt) if above in self._linked]
        return owner(claims)


def _root(workspace: Workspace, name: str, collection: Collection, written: str) -> Root:
    path = workspace.path(written)
    source = os.path.relpath(workspace.root / Path(written).expanduser(), workspace.root)
    if (workspace.root / source).resolve() != path:
        source = os.path.relpath(path, workspace.root)
    # A pattern may also start at the workspace, as `sources` do.
    prefix = f"{source}/"
    patterns = Patterns(
        spelling
        for pattern in collection.exclude
        for spelling in (pattern, pattern.removeprefix("./").removeprefix(prefix))
    )
    excluded = tuple(folded(os.path.realpath(workspace.root / p)) for p in collection.exclude)
    ids = read_ids(path) if "{id}" in (collection.link or "") else {}
    return Root(name, collection, path.as_posix(), source, patterns, excluded, ids)


def _within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()
