"""What a turn did, step by step."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

OK = "ok"
Ending = Literal["answered", "cached", "paused", "blocked", "stopped", "cut", "interrupted"]


@dataclass(frozen=True)
class Hit:
    """A document that a search found."""

    source: str
    score: float


@dataclass
class Step:
    """One search, model call or tool call."""

    kind: Literal["search", "model", "tool"]
    name: str = ""
    started_ms: int = 0
    """Since the turn began."""
    ms: int = 0
    outcome: str = OK
    """Otherwise a word of ours or an error's type. Never its text, which may quote a passage."""
    purpose: str = ""
    """Of a model call that does not write the answer."""
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    asked: str = ""
    """The query or the arguments."""
    hits: tuple[Hit, ...] = ()
    """In open collections only."""


@dataclass
class Trace:
    steps: list[Step] = field(default_factory=list)
    on_step: Callable[[Step], None] = lambda step: None
    outcome: Ending = "answered"
    began: float = field(default_factory=time.perf_counter)

    @property
    def elapsed_ms(self) -> int:
        return round((time.perf_counter() - self.began) * 1000)

    @property
    def model_failed(self) -> bool:
        return any(step.kind == "model" and step.outcome != OK for step in self.steps)

    def begin(self, step: Step) -> Step:
        step.started_ms = self.elapsed_ms
        return step

    def end(self, step: Step, outcome: str) -> None:
        step.ms, step.outcome = self.elapsed_ms - step.started_ms, outcome
        self.steps.append(step)
        self.on_step(step)
