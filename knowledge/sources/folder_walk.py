"""Lists the files under folders. Paths are strings, because `Path` is too slow for this."""

import os
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

from knowledge.readers import SAVE_AS, SUFFIXES, suffix_of

HIDDEN_OR_LOCK = (".", "~$")
SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "#recycle", "#snapshot", "@eaDir", "lost+found"}
NAMES_KEPT = 20
KEPT = "what was indexed from it is kept"


@dataclass
class FolderWalk:
    known_mounts: dict[str, str]
    known_names: dict[str, list[str]]
    """What `mounts` and `names` held after the walk before."""
    enters: Callable[[str], bool]

    files: dict[str, os.stat_result] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    """Symbolic links and their targets. None is followed."""
    others: list[str] = field(default_factory=list)
    """Files that are not documents."""
    folders: set[str] = field(default_factory=set)
    """Those that were seen, whether or not they were entered."""
    failures: dict[str, str] = field(default_factory=dict)
    """Paths that could not be listed, and why."""
    missing: set[str] = field(default_factory=set)
    mounts: dict[str, str] = field(default_factory=dict)
    """Which directory each source or mount point was when it last held something."""
    names: dict[str, list[str]] = field(default_factory=dict)
    """Some of what each of those held."""

    def add(self, root: str) -> None:
        try:
            status = os.stat(root)  # noqa: PTH116
        except OSError as error:
            self.missing.add(root)
            self.failures[root] = f"it cannot be found ({error.strerror}); {KEPT}"
            return
        if not stat.S_ISDIR(status.st_mode):
            self.files[root] = status
            return
        pending = [(root, status, True)]
        while pending:
            folder, status, is_mount = pending.pop()
            try:
                pending += self._list(folder, status, is_mount or folder in self.known_mounts)
            except OSError as error:
                self.failures[folder] = f"it cannot be listed ({error.strerror}); {KEPT}"
        for folder in list(self.mounts):
            if self._is_bare(folder):
                self.failures[folder] = f"it is empty, or not mounted; {KEPT}"
                del self.mounts[folder], self.names[folder]
                self.files = {p: s for p, s in self.files.items() if not _below(p, folder)}

    def _is_bare(self, folder: str) -> bool:
        """A share that is not mounted is a folder too, but not the one that held the documents."""
        before, now, names = self.known_mounts.get(folder), self.mounts[folder], self.names[folder]
        if before == now:
            return False
        if before is None:
            return not names
        # Even a README does not make it the share, if it is on the disk beneath the share.
        unmounted = before.split(":")[0] != now.split(":")[0] and not os.path.ismount(folder)
        held = [f"{folder}/{name}" for name in self.known_names.get(folder, ())]
        all_gone = bool(held) and not any(map(os.path.lexists, held))
        return (unmounted and all_gone) or not self._has_content(folder)

    def _has_content(self, folder: str) -> bool:
        others_own = (path for path in self.folders if not self.enters(path))
        found = chain(self.files, self.links, self.failures, others_own)
        return any(_below(path, folder) for path in found)

    def _list(
        self, folder: str, status: os.stat_result, is_mount: bool
    ) -> list[tuple[str, os.stat_result, bool]]:
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if not is_ignored(entry.name)]
        if is_mount:
            self.mounts[folder] = f"{status.st_dev}:{status.st_ino}"
            self.names[folder] = sorted(entry.name for entry in entries)[:NAMES_KEPT]
        folders = []
        for entry in entries:
            try:
                if entry.is_symlink():
                    self.links[entry.path] = os.path.realpath(entry.path)
                elif entry.is_dir():
                    self.folders.add(entry.path)
                    if self.enters(entry.path):
                        below = entry.stat()
                        folders.append((entry.path, below, below.st_dev != status.st_dev))
                elif (suffix := suffix_of(entry.name)) in SUFFIXES or suffix in SAVE_AS:
                    self.files[entry.path] = entry.stat()
                else:
                    self.others.append(entry.path)
            except FileNotFoundError:
                continue  # deleted this instant
            except OSError as error:
                self.failures[entry.path] = f"it cannot be examined ({error.strerror}); {KEPT}"
        return folders


def is_ignored(name: str) -> bool:
    return name.startswith(HIDDEN_OR_LOCK) or name in SYSTEM_FOLDERS


def _below(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip("/") + "/")


def stamp(status: os.stat_result) -> str:
    """Where times are whole seconds, a file that was just written may change again unnoticed."""
    if status.st_ctime_ns % 10**9 == 0 and abs(time.time() - status.st_ctime) < 3:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
