"""Word and PowerPoint files in the formats of Office 97."""

import re

from knowledge.document import Document, Unreadable
from knowledge.readers import read_within
from knowledge.readers.office97.binary import Streams
from knowledge.readers.office97.slides import read_slides
from knowledge.readers.office97.word import read_word
from knowledge.readers.package import OLE, PROTECTED, is_encrypted

_MAIL_HEADER = re.compile(rb"\s*[\w-]+: ")


def read(content: bytes) -> Document:
    if not content.startswith(OLE):
        return read_within(_real_name(content), content)
    if is_encrypted(content):
        raise Unreadable(PROTECTED)
    streams = Streams(content)
    is_deck = "PowerPoint Document" in streams or "PP40" in streams
    return read_slides(streams) if is_deck else read_word(streams)


def _real_name(content: bytes) -> str:
    """Wikis and business systems export anything that Word opens under the name .doc."""
    if content.startswith(b"PK\x03\x04"):
        return ".pptx" if b"ppt/presentation" in content else ".docx"
    if content.startswith(b"{\\rt"):
        return ".rtf"
    if b"schemas.microsoft.com/office/word/2003/wordml" in content[:4000]:
        raise Unreadable("it is in the XML format of Word 2003; save it as .docx")
    return ".mht" if _MAIL_HEADER.match(content) else ".html" if b"<" in content[:99] else ".txt"
