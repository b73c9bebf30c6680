"""Turns a file's bytes into Markdown. Parsers are imported when they are first needed."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePosixPath
from unicodedata import normalize

from config.workspace import Workspace
from knowledge.document import Blank, Document, Unreadable
from knowledge.readers.decoding import doubts_about
from knowledge.readers.limits import MAX_CHARACTERS, MAX_FILE_BYTES, guarded

__all__ = [
    "MAX_FILE_BYTES",
    "SAVE_AS",
    "SUFFIXES",
    "VERSION",
    "pdf_passwords",
    "read_document",
    "suffix_of",
    "unsupported",
]

HAS_OCR = all(find_spec(package) for package in ("rapidocr", "onnxruntime"))
VERSION = "12+ocr" if HAS_OCR else "12"
"""Changes whenever the same file would be read differently."""

PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")
_READERS = {
    "text": (".md", ".markdown", ".mdx", ".txt"),
    "restructured_text": (".rst",),
    "asciidoc": (".adoc", ".asciidoc"),
    "html": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
    "word": (".docx", ".docm"),
    "slides": (".pptx", ".pptm", ".ppsx"),
    "spreadsheets": (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"),
    "office97": (".doc", ".ppt", ".pps"),
    "opendocument": (".odt", ".odp"),
    "rtf": (".rtf",),
    "mail": (".eml", ".msg", ".mht", ".mhtml"),
    "epub": (".epub",),
    "pictures": PICTURES if HAS_OCR else (),
}
SUFFIXES = {suffix: reader for reader, suffixes in _READERS.items() for suffix in suffixes}
_ENCODED = (*_READERS["text"], *_READERS["html"], *_READERS["asciidoc"], ".rst", ".csv", ".tsv")
SAVE_AS = {
    **dict.fromkeys((".wps", ".pages"), ".docx"),
    ".dps": ".pptx",
    **dict.fromkeys((".xlsb", ".et", ".numbers"), ".xlsx"),
}
"""Documents that someone would miss in silence, and the format to save them in."""


def read_document(name: str, content: bytes, *, passwords: Sequence[str] = ()) -> Document:
    """Raises `Unreadable`. The work is all CPU: run it outside the serving process."""
    suffix = _kind_of(name, content)
    document = read_within(name, content, passwords)
    # macOS stores an accent apart from its letter.
    parts = tuple(replace(p, text=normalize("NFC", p.text)) for p in document.parts if p.text)
    if not parts:
        has_unread_pages = suffix == ".pdf" and document.warnings
        cause = "; ".join(("it has no text", *document.warnings))
        raise Unreadable(cause) if has_unread_pages else Blank(cause)
    if sum(len(part.text) for part in parts) > MAX_CHARACTERS:
        raise Unreadable(f"it holds more than {MAX_CHARACTERS:,} characters; split it")
    title = " ".join(document.title.split())[:200] or PurePosixPath(name).stem
    if suffix in _ENCODED:
        document = replace(document, warnings=(*document.warnings, *doubts_about(content)))
    return replace(document, title=title, parts=parts)


def read_within(name: str, content: bytes, passwords: Sequence[str] = ()) -> Document:
    """Also for a file within another, which may have no text and needs no title."""
    suffix = _kind_of(name, content)
    if suffix not in SUFFIXES:
        raise Unreadable(unsupported(name))
    reader = import_module(f"{__name__}.{SUFFIXES[suffix]}")
    with guarded(content):
        document: Document = (
            reader.read(content, passwords) if suffix == ".pdf" else reader.read(content)
        )
    return document


def _kind_of(name: str, content: bytes) -> str:
    return ".pdf" if content.startswith(b"%PDF-") else suffix_of(name)


def suffix_of(name: str) -> str:
    return name[name.rfind(".") :].lower() if "." in name else ""


def unsupported(name: str) -> str:
    """Why a file of this name is not read."""
    suffix = suffix_of(name)
    if suffix in SAVE_AS:
        return f"{suffix} files are not read; save it as {SAVE_AS[suffix]} or .pdf"
    if suffix in PICTURES:
        return "pictures are read only with Askdesk's ocr extra"
    return "only PDF, Word, Excel, PowerPoint, OpenDocument, mail, web and text files are read"


def pdf_passwords(workspace: Workspace) -> list[str]:
    """`PDF_PASSWORD`, and any `PDF_PASSWORD_…` beside it."""
    secrets = sorted(workspace.secrets.items())
    return [value for name, value in secrets if f"{name}_".startswith("PDF_PASSWORD_")]
