"""The files that people attach. The oldest make room for new ones."""

import asyncio
import shutil
from pathlib import Path
from uuid import uuid4

from aiohttp.web import FileField

from bot.chat.events import Attachment
from bot.chat.protocol import Refused

MAX_FILES = 10
MAX_MESSAGE_BYTES = 50 * 2**20
MAX_KEPT_BYTES = 200 * 2**20
MAX_KEPT_FILES = 200


class AttachedFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "uploads"
        self._folder.mkdir(exist_ok=True)
        self._writing = asyncio.Lock()

    async def keep(self, upload: FileField) -> Attachment:
        async with self._writing:
            return await asyncio.to_thread(self._keep, upload)

    async def read(self, attachment: Attachment, max_bytes: int) -> bytes:
        try:
            return await asyncio.to_thread(self._read, attachment, max_bytes)
        except FileNotFoundError:
            raise Refused("The playground no longer has that file.") from None

    async def remove(self, attachment: Attachment) -> None:
        async with self._writing:
            await asyncio.to_thread((self._folder / attachment.ref).unlink, missing_ok=True)

    def _keep(self, upload: FileField) -> Attachment:
        path = self._folder / uuid4().hex
        with upload.file, path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
            size = file.tell()
        self._drop_oldest()
        image = upload.content_type.startswith("image/")
        return Attachment(upload.filename, path.name, size, image)

    def _drop_oldest(self) -> None:
        paths = sorted(self._folder.iterdir(), key=lambda p: p.stat().st_mtime_ns, reverse=True)
        size = 0
        for count, path in enumerate(paths, 1):
            size += path.stat().st_size
            if size > MAX_KEPT_BYTES or count > MAX_KEPT_FILES:
                path.unlink()

    def _read(self, attachment: Attachment, max_bytes: int) -> bytes:
        with (self._folder / attachment.ref).open("rb") as file:
            return file.read(max_bytes)
