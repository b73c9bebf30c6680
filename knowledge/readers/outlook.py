"""What a .msg file holds. The layout is that of [MS-OXMSG]."""

import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from mimetypes import guess_extension

from compressed_rtf import decompress

from knowledge.document import Document, Part, Unreadable
from knowledge.readers import html, rtf
from knowledge.readers.decoding import codec_of, decode_as
from knowledge.readers.markup import paragraph
from knowledge.readers.office97.binary import Streams, number, utf16

_UNICODE = 0x001F
_LISTING = "__properties_version1.0"
_MAIL_WITHIN = "__substg1.0_3701000D/"
_FIRST_DAY = datetime(1601, 1, 1, tzinfo=UTC)


class _Tag(IntEnum):
    SUBJECT = 0x0037
    SENT = 0x0039
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    PLAIN_TEXT = 0x1000
    RICH_TEXT = 0x1009
    HTML = 0x1013
    DISPLAY_NAME = 0x3001
    CONTENT = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_MAIL_ADDRESS = 0x5D01


class _Properties:
    """Of a mail or an attachment. Their listing starts after a header of `skipped` bytes."""

    def __init__(self, streams: Streams, folder: str, skipped: int, code_page: int = 0) -> None:
        self._streams, self._folder = streams, folder
        listing = streams.read(folder + _LISTING)[skipped:]
        entries = struct.iter_unpack("<HH4x8s", listing[: len(listing) // 16 * 16])
        self._listed = {tag: (kind, short) for kind, tag, short in entries}
        if self._listed.keys().isdisjoint(_Tag):
            raise Unreadable("it is damaged, or not what its extension says")
        own = self.number(_Tag.CODE_PAGE) or self.number(_Tag.INTERNET_CODE_PAGE)
        self.code_page = own or code_page

    def number(self, tag: _Tag, size: int = 4) -> int:
        return number(self._listed.get(tag, (0, b""))[1], 0, size)

    def data(self, tag: _Tag) -> bytes:
        if tag not in self._listed:
            return b""
        name = f"{self._folder}__substg1.0_{tag:04X}{self._listed[tag][0]:04X}"
        if name not in self._streams:
            raise EOFError
        return self._streams.read(name)

    def text(self, tag: _Tag, code_page: int = 0) -> str:
        if not (written := self.data(tag)):
            return ""
        if self._listed[tag][0] == _UNICODE:
            return utf16(written).rstrip("\0")
        return decode_as(written.rstrip(b"\0"), codec_of(code_page or self.code_page))


class OutlookMessage:
    def __init__(self, streams: Streams, folder: str = "") -> None:
        self._streams, self._folder = streams, folder
        self._own = own = _Properties(streams, folder, 24 if folder else 32)
        self.subject = own.text(_Tag.SUBJECT)
        # Within a company, the address is often a path in Exchange's directory.
        address = own.text(_Tag.SENDER_MAIL_ADDRESS) or own.text(_Tag.SENDER_ADDRESS)
        address = "" if address.startswith("/") else address
        name = own.text(_Tag.SENDER_NAME)
        self.sender = f"{name} <{address}>" if name and address not in name else name or address
        ticks = own.number(_Tag.SENT, 8)
        self.sent = _FIRST_DAY + timedelta(microseconds=ticks // 10) if ticks else None

    def body(self) -> Document:
        """The plain text has lost its tables, and what was struck, raised or hidden."""
        own = self._own
        if page := own.text(_Tag.HTML, own.number(_Tag.INTERNET_CODE_PAGE)):
            return Document("", (Part(html.fragment(page)),))
        plain = own.text(_Tag.PLAIN_TEXT).replace("\r\n", "\n")
        rich = decompress(packed) if (packed := own.data(_Tag.RICH_TEXT)) else b""
        if rich and not (plain and b"\\fromtext" in rich[:100]):
            return rtf.read(rich)
        return Document("", (Part(paragraph(plain)),))

    def attachments(self) -> Iterator[tuple[str, str, "bytes | OutlookMessage | None"]]:
        """The name, media type and content of each. An object or a link has no content."""
        for name in self._streams.folders(self._folder):
            if not name.startswith("__attach_version1.0_"):
                continue
            folder = f"{self._folder}{name}/"
            own = _Properties(self._streams, folder, 8, self._own.code_page)
            kind = own.text(_Tag.MEDIA_TYPE)
            names = map(own.text, (_Tag.FILE_NAME, _Tag.SHORT_FILE_NAME, _Tag.DISPLAY_NAME))
            name = next(filter(None, names), f"attachment{guess_extension(kind) or ''}")
            if folder + _MAIL_WITHIN + _LISTING in self._streams:
                yield name, kind, OutlookMessage(self._streams, folder + _MAIL_WITHIN)
            elif folder + _MAIL_WITHIN[:-1] in self._streams:
                yield name, kind, None
            else:
                yield name, kind, own.data(_Tag.CONTENT) or None
