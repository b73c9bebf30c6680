"""Small files, written by the libraries that people's own tools use."""

import io
import re
import struct
import zipfile

import openpyxl

from knowledge.readers import read_document
from knowledge.readers.package import OLE


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def workbook(rows, merges=(), formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merges:
        book.active.merge_cells(area)
    for cell, code in (formats or {}).items():
        book.active[cell].number_format = code
    return book


def with_part(content, name, change):
    """An Office file with one of its parts changed."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for part in old.namelist():
            text = change(old.read(part)) if part == name else old.read(part)
            new.writestr(part, text, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def zipped(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def compound_file(streams):
    """The container of Outlook's and Office 97's files, for a few small streams and folders."""
    free, end = -1, -2

    def entry(name, kind, right, child, start, size):
        written = name.encode("utf-16-le")
        return struct.pack(
            "<64sHBBiii36xiQ", written, len(written) + 2, kind, 1, free, right, child, start, size
        )

    small, chain, entries = bytearray(), [], []

    def add(folder):
        """Gives the number of its first entry."""
        first = len(entries) + 1
        entries.extend([b""] * len(folder))
        for number, (name, content) in enumerate(folder.items(), first):
            right = number + 1 if number + 1 < first + len(folder) else free
            if isinstance(content, dict):
                entries[number - 1] = entry(name, 1, right, add(content), 0, 0)
                continue
            entries[number - 1] = entry(name, 2, right, free, len(chain), len(content))
            count = -(-len(content) // 64)
            chain.extend([*range(len(chain) + 1, len(chain) + count), end])
            small.extend(content.ljust(64 * count, b"\0"))
        return first

    add(streams)
    header = (
        OLE
        + b"\xa1\xb1\x1a\xe1"
        + struct.pack("<16x5H6xIIiIIiIiI", 62, 4, 65534, 12, 6, 1, 1, 1, 0, 4096, 2, 1, end, 0)
    )
    sectors = [
        header + struct.pack("<109i", 0, *[free] * 108),
        struct.pack("<1024i", -3, end, end, end, *[free] * 1020),
        entry("Root Entry", 5, free, 1, 3, len(small)) + b"".join(entries),
        struct.pack(f"<{len(chain)}i", *chain).ljust(4096, b"\xff"),
        small,
    ]
    return b"".join(sector.ljust(4096, b"\0") for sector in sectors)


def text_of(name, content):
    content = content.encode() if isinstance(content, str) else content
    return "\n\f".join(part.text for part in read_document(name, content).parts)


def brief(text):
    """Markdown on one line: "/" between lines, "," between cells, and "=" under a header."""
    lines = [line.removeprefix("| ").removesuffix(" |") for line in text.splitlines() if line]
    return re.sub(r"/---(,---)*/", "=", "/".join(lines).replace(" | ", ","))
