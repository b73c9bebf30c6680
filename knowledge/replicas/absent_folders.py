"""Tells a folder that one replica lacks from one whose documents were deleted. It blocks."""

import os
from collections.abc import Iterable

from knowledge.setup import Setup
from knowledge.sources import Scan
from knowledge.sources.folder_walk import NAMES_KEPT
from knowledge.sources.scan import ancestry, is_url

Shares = dict[str, list[str]]
"""The folders that have been a mount point on any replica, each with some of its documents."""


def unmounted(setup: Setup, scan: Scan, unseen: Iterable[str], shares: Shares) -> dict[str, str]:
    """The bare folders above these files, each with one of its files. Updates `shares`."""
    root, catalog = setup.workspace.root, setup.catalog
    held: dict[str, list[str]] = {}
    for source in (entry.source for entry in scan.entries if not is_url(entry.source)):
        for folder in ancestry(source.rpartition("/")[0]):
            held.setdefault(folder, []).append(source)
    for folder, sources in list(held.items()):
        is_mount = os.path.ismount((root / folder).resolve())
        if is_mount or any(os.path.lexists(root / source) for source in shares.get(folder, ())):
            shares[folder] = sources[:NAMES_KEPT]
        elif folder in shares:  # Even a README does not make it the share.
            del held[folder]
    wanted = (source for source in unseen if catalog.collection_of(source, ""))
    above = {folder: source for source in wanted for folder in ancestry(source)}
    return {
        folder: source
        for folder, source in above.items()
        if folder not in held and (root / folder).is_dir() and catalog.collection_of(folder, "")
    }


def unwritten(setup: Setup) -> tuple[str, ...]:
    """The folders of saved answers and added files that only a server writes, and has not here."""
    workspace = setup.workspace
    folders = map(workspace.saved_answers, workspace.settings.collections)
    return tuple(f"{os.path.relpath(f, workspace.root)}/" for f in folders if not f.is_dir())
