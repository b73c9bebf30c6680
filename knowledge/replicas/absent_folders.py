"""Tells a folder that one replica lacks from one whose documents were deleted. It blocks."""

import os
from collections.abc import Iterable

import psutil

from knowledge.setup import Setup
from knowledge.sources import Scan
from knowledge.sources.folder_walk import NAMES_KEPT
from knowledge.sources.scan import ancestry, is_url

Shares = dict[str, list[str]]
"""The folders that have been a mount point on any replica, each with some of its documents."""


def unmounted(setup: Setup, scan: Scan, unseen: Iterable[str], shares: Shares) -> dict[str, str]:
    """The bare folders above these files, each with one of its files. Updates `shares`."""
    root, catalog = setup.workspace.root, setup.catalog
    held = _by_folder(entry.source for entry in scan.entries if not is_url(entry.source))
    lacking = _by_folder(source for source in unseen if catalog.collection_of(source, ""))
    mounts = {mount.mountpoint for mount in psutil.disk_partitions(all=True)}  # bind mounts too
    for folder, sources in list(held.items()):
        # One namesake, such as a README, does not make it the share.
        before = shares.get(folder, [])
        still_there = sum(os.path.lexists(root / source) for source in before)
        is_the_same = still_there >= min(2, len(before)) > 0
        # In a container it is a mount point even if the host has mounted nothing there.
        is_full = len(sources) >= len(lacking.get(folder, ())) or not before
        if is_the_same or (is_full and os.path.realpath(root / folder) in mounts):
            shares[folder] = sources[:NAMES_KEPT]
        elif before:
            del held[folder]
    return {
        folder: sources[-1]
        for folder, sources in lacking.items()
        if folder not in held and (root / folder).is_dir() and catalog.collection_of(folder, "")
    }


def _by_folder(sources: Iterable[str]) -> dict[str, list[str]]:
    below: dict[str, list[str]] = {}
    for source in sources:
        for folder in ancestry(source.rpartition("/")[0]):
            below.setdefault(folder, []).append(source)
    return below


def unwritten(setup: Setup) -> tuple[str, ...]:
    """The folders of saved answers and added files that only a server writes, and has not here."""
    workspace = setup.workspace
    folders = map(workspace.saved_answers, workspace.settings.collections)
    return tuple(f"{os.path.relpath(f, workspace.root)}/" for f in folders if not f.is_dir())
