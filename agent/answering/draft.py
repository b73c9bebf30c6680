"""The answer while it is being written."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import StringIO


@dataclass
class Draft:
    activity: str = ""
    plan: str = ""
    restarts: int = 0
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    _open: bool = False
    _written: StringIO = field(default_factory=StringIO)

    @property
    def text(self) -> str:
        """As the model wrote it: not yet fit to be shown."""
        return self._written.getvalue()

    def write(self, text: str) -> None:
        if text and self._open:
            self._written.write(text)
            self.activity = ""
            self.changed.set()

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """A new text takes the place of any earlier one. What is written outside this is lost."""
        self._written, self._open = StringIO(), True
        self.restarts += 1
        try:
            yield
        finally:
            self._open = False

    def doing(self, activity: str) -> None:
        self.activity = " · ".join(filter(None, (self.plan, activity)))
        self.changed.set()
