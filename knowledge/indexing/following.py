"""Moves documents to the collections that changed settings give them, without reading them."""

import asyncio
import hashlib
import json

from config.workspace import Workspace
from knowledge.holds.gate import Gate
from knowledge.index.index import Index
from knowledge.setup import Setup

INDEX_SETTINGS = {"collections", "retrieval", "people", "reports", "confluence", "drive"}


def fingerprint(workspace: Workspace) -> str:
    """Stands for the settings that decide what is indexed, and where it belongs."""
    settings = workspace.settings.model_dump_json(include=INDEX_SETTINGS)
    return hashlib.sha256(settings.encode()).hexdigest()


async def follow_settings(index: Index, setup: Setup) -> None:
    if await index.fact("settings") == fingerprint(setup.workspace):
        return
    was_restricted = json.loads(await index.fact("restricted") or "[]")
    restricted = [name for name, c in setup.workspace.settings.collections.items() if c.restricted]
    documents = [d for d in (await index.documents()).values() if d.collection]
    places = await asyncio.to_thread(setup.places_of, documents)
    gate = await Gate.over(index, setup.workspace, was_restricted)
    # The next reindex reads these again, and decides whether they are held.
    places |= {d: None for d, to in places.items() if to and gate.widens(d.collection, to)}
    if opened := [
        d
        for d in documents
        if d.collection in was_restricted and places[d] not in (None, *restricted)
    ]:
        # The file may have been deleted or cleaned up just so that its folder could be opened.
        listed = {(e.source, e.stamp) for e in (await setup.catalog.scan(remote=False)).entries}
        places |= {d: None for d in opened if (d.source, d.stamp) not in listed}
    for document, place in places.items():
        await index.amend(document, collection=place or "")
    await index.note(settings=fingerprint(setup.workspace), restricted=json.dumps(restricted))
