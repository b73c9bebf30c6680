"""Asks the services about one person. No answer in time means no."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection
from dataclasses import replace
from typing import TypeVar

from async_lru import alru_cache

from knowledge.permissions.authority import Authority, Employee
from knowledge.permissions.readers import EMPLOYEES
from knowledge.permissions.rights import ANY_EMPLOYEE, Rights
from knowledge.sources import Catalog

log = logging.getLogger(__name__)

T = TypeVar("T")

PATIENCE_SECONDS = 5
REMEMBERED_SECONDS = 30
REMEMBERED_PEOPLE = 1000
CHECKS_AT_ONCE = 16
MOST_LOOKS = 3


class Enquiries:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._checking = asyncio.Semaphore(CHECKS_AT_ONCE)
        self._principals = alru_cache(REMEMBERED_PEOPLE, ttl=REMEMBERED_SECONDS)(_principals)

    async def on_behalf_of(
        self, employee: Employee | None, look: Callable[[Rights], Awaitable[tuple[T, set[str]]]]
    ) -> T:
        """`look` gives its result, and the limited documents that went into it.

        After a veto it looks again, so that a denied document leaves no trace in the result.
        """
        if employee:
            rights, cleared = await self._rights_of(employee), set[str]()
            for _ in range(MOST_LOOKS):
                result, limited = await look(rights)
                if not (vetoed := await self._vetoed(limited - cleared, employee)):
                    return result
                cleared |= limited - vetoed
                rights = replace(rights, vetoed=rights.vetoed | vetoed)
        return (await look(ANY_EMPLOYEE))[0]

    def forget(self) -> None:
        self._principals.cache_clear()

    async def _rights_of(self, employee: Employee) -> Rights:
        asked = (self._principals(a, employee) for a in self._catalog.authorities)
        found = await asyncio.gather(*(_or_else(frozenset[str](), answer) for answer in asked))
        return Rights(frozenset({EMPLOYEES}).union(*found))

    async def _vetoed(self, sources: Collection[str], employee: Employee) -> frozenset[str]:
        """Never remembered: this is what takes a document away between two refreshes."""

        async def vetoes(source: str) -> bool:
            authority = self._catalog.authority_of(source)
            async with self._checking:
                return authority is None or await authority.vetoes(source, employee)

        verdicts = await asyncio.gather(*(_or_else(True, vetoes(source)) for source in sources))
        return frozenset(source for source, veto in zip(sources, verdicts, strict=True) if veto)


async def _principals(authority: Authority, employee: Employee) -> frozenset[str]:
    async with asyncio.timeout(PATIENCE_SECONDS):  # The cache lets it outlive those who wait.
        return await authority.principals_of(employee)


async def _or_else(no: T, answer: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await answer
    except Exception as error:
        log.warning("A service did not tell what a person may read: %s", type(error).__name__)
        return no
