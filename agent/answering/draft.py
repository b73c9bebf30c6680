"""The answer while it is being written."""

import asyncio
from dataclasses import dataclass, field
from io import StringIO


@dataclass
class Draft:
    activity: str = ""
    plan: str = ""
    restarts: int = 0
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    _written: StringIO = field(default_factory=StringIO)

    @property
    def text(self) -> str:
        """As the model wrote it: not yet fit to be shown."""
        return self._written.getvalue()

    def write(self, text: str) -> None:
        self._written.write(text)
        self.activity = ""
        self.changed.set()

    def restart(self) -> None:
        self._written = StringIO()
        self.restarts += 1

    def doing(self, activity: str) -> None:
        self.activity = " · ".join(filter(None, (self.plan, activity)))
        self.changed.set()
