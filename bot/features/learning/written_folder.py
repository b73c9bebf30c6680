"""The folder into which a replica writes what the records hold, for its index to read."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from filelock import AsyncFileLock

Written = dict[str, Any]


@asynccontextmanager
async def writing(folder: Path, kind: str) -> AsyncIterator[Written]:
    """Our notes on the files of this kind. They lie with the files, which replicas may share."""
    await asyncio.to_thread(folder.mkdir, parents=True, exist_ok=True)
    async with AsyncFileLock(folder / f".{kind}.lock"):
        before = await asyncio.to_thread(_read, file := folder / f".{kind}.json")
        written = dict(before)
        try:
            yield written
        finally:
            if written != before:
                await asyncio.to_thread(write_whole, file, json.dumps(written).encode())


def write_whole(file: Path, content: bytes) -> None:
    """The index never sees half of it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    (unfinished := file.with_name(f".{file.name}.part")).write_bytes(content)
    unfinished.replace(file)


def _read(file: Path) -> Written:
    try:
        return dict(json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}
