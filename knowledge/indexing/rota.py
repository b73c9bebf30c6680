"""Lets replicas take turns at a regular chore, so that a service is asked only once."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

Rota = Callable[[str, float], AbstractAsyncContextManager[bool]]
"""Given a chore and the seconds between two rounds, says whether this round is ours."""


def always_ours(chore: str, seconds: float) -> AbstractAsyncContextManager[bool]:
    return nullcontext(True)
