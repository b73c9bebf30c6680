"""What earlier scans learnt, kept so that access is known straight after a restart."""

import json
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any


class ScanCache:
    """A JSON object on disk. Losing it is safe: what is unknown is shown to nobody."""

    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            self.facts: dict[str, Any] = json.loads(file.read_bytes())
        except (FileNotFoundError, ValueError):
            self.facts = {}

    def replace(self, facts: dict[str, Any]) -> None:
        if facts != self.facts:
            self.facts = facts
            with NamedTemporaryFile("w", dir=self._file.parent, delete=False) as draft:
                json.dump(facts, draft)
            Path(draft.name).replace(self._file)
