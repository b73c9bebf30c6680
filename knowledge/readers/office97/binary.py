"""The streams of a compound file, and the numbers and texts in them."""

import io
from dataclasses import dataclass

import olefile


class Streams:
    def __init__(self, content: bytes) -> None:
        self._file = olefile.OleFileIO(io.BytesIO(content))
        self._size = len(content)

    def __contains__(self, name: str) -> bool:
        return bool(self._file.exists(name))

    def folders(self, within: str) -> list[str]:
        """`within` is empty, or ends with a slash."""
        entry = self._file.root
        for name in within.lower().split("/")[:-1]:
            entry = entry.kids_dict[name]
        return [kid.name for kid in entry.kids if kid.entry_type == olefile.STGTY_STORAGE]

    def read(self, name: str) -> bytes:
        """Nothing, if there is none. Raises if it is cut short, which the library lets pass."""
        if name not in self:
            return b""
        size = self._file.get_size(name)
        if size > self._size or len(data := self._file.openstream(name).read()) < size:
            raise EOFError
        return bytes(data)


@dataclass
class Cursor:
    """Reads on from a position, and never beyond the end."""

    data: bytes
    at: int = 0

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        if not 0 <= size <= len(self.data) - self.at:
            raise EOFError
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, size: int = 2, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def counted(self, size: int = 2) -> bytes:
        """Bytes that follow their count."""
        return self.take(self.number(size))

    def text(self) -> str:
        """Characters that follow their count."""
        return utf16(self.take(2 * self.number()))


def number(data: bytes, at: int = 0, size: int = 2, signed: bool = False) -> int:
    """0 beyond the end, where these formats leave out what has its default."""
    return int.from_bytes(data[at : at + size], "little", signed=signed)


def utf16(data: bytes) -> str:
    return data.decode("utf-16-le", "replace")
