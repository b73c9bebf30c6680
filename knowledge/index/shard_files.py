"""Works on a shard's files, which are mostly holes. It blocks, but does not hold the GIL."""

import errno
import os
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path

SEAL = "closed-cleanly"
BLANK = bytes(2**16)


def write_out(folder: Path) -> None:
    """Waits for the disk, so that Edge need not."""
    for file in filter(Path.is_file, folder.rglob("*")):
        with file.open("rb") as stream:
            os.fsync(stream.fileno())


def checksum_of(folder: Path) -> int:
    checksum = 0
    for file in sorted(folder.rglob("*")):
        if file.is_file() and file.name != SEAL:
            checksum = zlib.crc32(f"{file.name} {file.stat().st_size}".encode(), checksum)
            for offset, block in _written_blocks(file):
                checksum = zlib.crc32(block, zlib.crc32(offset.to_bytes(8), checksum))
    return checksum


def copy_shard(source: Path, target: Path) -> None:
    shutil.copytree(source, target, copy_function=_copy_file)


def _copy_file(source: str, target: str) -> None:
    with Path(target).open("wb") as copy:
        copy.truncate(Path(source).stat().st_size)
        for offset, block in _written_blocks(Path(source)):
            copy.seek(offset)
            copy.write(block)


def _written_blocks(file: Path) -> Iterator[tuple[int, bytes]]:
    """A copy of the folder may have filled the holes with zeros."""
    offset = 0
    with file.open("rb", buffering=0) as stream:
        while True:
            try:
                offset = stream.seek(offset, os.SEEK_DATA) // len(BLANK) * len(BLANK)
            except OSError as error:
                if error.errno == errno.ENXIO:  # nothing follows
                    return
                raise
            block = os.pread(stream.fileno(), len(BLANK), offset)
            if not BLANK.startswith(block):
                yield offset, block
            offset += len(BLANK)
