"""What earlier scans learnt, kept so that access is known straight after a restart."""

import hashlib
import json
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any


class ScanCache:
    """A JSON object on disk. Losing it is safe: what is unknown is shown to nobody."""

    facts: dict[str, Any]

    def __init__(self, file: Path) -> None:
        self._file = file
        self.name = file.stem
        self.unshared = False
        """Whether it has learnt something that other replicas have not been given."""
        self._load(self._stored())

    def replace(self, facts: dict[str, Any]) -> None:
        if facts != self.facts:
            self.facts = facts
            self._store(json.dumps(facts).encode())
            self.unshared = True

    def content(self) -> bytes:
        """Empty if another process, which may have other settings, has written the file since."""
        return content if digest_of(content := self._stored()) == self.digest else b""

    def take(self, content: bytes) -> None:
        """In the place of its own: another replica's `content`."""
        self._store(content)
        self._load(content)

    def _stored(self) -> bytes:
        try:
            return self._file.read_bytes()
        except FileNotFoundError:
            return b""

    def _load(self, content: bytes) -> None:
        self.digest = digest_of(content)
        try:
            self.facts = json.loads(content)
        except ValueError:
            self.facts = {}

    def _store(self, content: bytes) -> None:
        with NamedTemporaryFile(dir=self._file.parent, delete=False) as draft:
            draft.write(content)
        Path(draft.name).replace(self._file)
        self.digest = digest_of(content)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
