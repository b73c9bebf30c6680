"""Lists one address, and decides how far to believe what comes back."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from knowledge.clients.errors import (
    NotFound,
    Refused,
    ServiceError,
    Unavailable,
    as_service_errors,
)
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Item, Listing, Withdrawn
from knowledge.sources.library.memory import Shelf

SPOT_CHECKS = 5


async def survey(connector: Connector, listing: Listing, *, readers_only: bool) -> None:
    address, listing.asked_at = listing.address, time.time()
    try:
        with as_service_errors(connector.service):
            if not address.kind:
                raise Refused(f"this is not a source; paste the address of {connector.addresses}")
            listing.walked = not (readers_only and connector.has_common_readers)
            if listing.walked:
                await connector.list(listing)
                await _doubt_losses(connector, listing)
            if connector.has_common_readers:
                listing.asked_at = time.time()
                listing.common_readers = await connector.common_readers(address)
    except ServiceError as error:
        listing.failures[address.id] = error
        if connector.has_common_readers:
            listing.items = []


async def _doubt_losses(connector: Connector, listing: Listing) -> None:
    """A list that has lost half of its documents is believed only if those have really gone."""
    found = {item.id for item in listing.items}
    known = [item for item in listing.before if item.name]
    lost = [i for i in known if i.id not in found and listing.failures.keys().isdisjoint(i.lineage)]
    if 2 * len(lost) < len(known):
        return
    for item in lost[:: len(lost) // SPOT_CHECKS + 1]:
        try:
            if await connector.is_in_place(item):
                raise Unavailable(f"{connector.service}'s list lacks documents that still exist")
        except NotFound:
            continue


def shelved(listing: Listing, old: Shelf, elsewhere: Iterable[Item]) -> Shelf:
    """Where a listing failed, what this or any other one found before still stands."""
    confirmed: dict[str, Any] = {"confirmed_at": listing.asked_at}
    if listing.common_readers is not None:
        confirmed["readers"] = listing.common_readers
        listing.items = listing.items if listing.walked else list(old.items)
    listing.items = [replace(item, **confirmed) for item in listing.items]
    failed = listing.failures.keys()
    before = (*elsewhere, *old.items) if failed else ()
    kept = {item.url: item for item in before if not failed.isdisjoint(item.lineage)}
    failure = listing.failures.get(listing.address.id)
    missing = isinstance(failure, NotFound)
    # Once may be the service's mistake. The ids stay, since a restricted source still claims them.
    if isinstance(failure, Withdrawn) or (missing and old.missing):
        items = {u: Item(i.id, u, i.kind, lineage=i.lineage, path=i.path) for u, i in kept.items()}
    elif missing:  # and so its events do not reach us
        items = {url: replace(item, read_at=item.read_at and 0) for url, item in kept.items()}
        items |= {item.url: item for item in listing.items}
    else:
        items = kept | {item.url: item for item in listing.items}
    return Shelf(tuple(items.values()), old.refreshed_at, missing)
