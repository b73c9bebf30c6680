"""A file's text."""

from config.decoding import encoding_of, text_of
from knowledge.document import Unreadable

GUESSWORK = 0.1
"""The detector's confidence when nothing fits, and about what a word or two can earn."""
_CODECS = {
    **{10000: "mac-roman", 10001: "cp932", 10007: "mac-cyrillic", 10008: "gbk", 20866: "koi8-r"},
    **{20127: "ascii", 28591: "cp1252", 51932: "euc-jp", 51949: "cp949", 54936: "gb18030"},
    **{28590 + part: f"iso8859-{part}" for part in (*range(2, 10), 13, 15)},
    **dict.fromkeys((50220, 50221, 50222), "iso2022-jp-ext"),
}


def decode(content: bytes) -> str:
    if (text := text_of(content)) is None:
        raise Unreadable("it is not a text file")
    return text


def decode_as(content: bytes, encoding: str) -> str:
    """Chinese mail programs say gb2312 and write beyond it, and saved pages name no encoding."""
    try:
        return content.decode(encoding)
    except (UnicodeError, LookupError):
        return decode(content)


def codec_of(code_page: int) -> str:
    """Python's name for what Windows knows by a number."""
    return _CODECS.get(code_page, f"cp{code_page}")


def doubts_about(content: bytes) -> tuple[str, ...]:
    """Almost any bytes pass for a Windows code page, damaged UTF-8 included."""
    found = encoding_of(content)
    encoding = found["encoding"]
    if encoding and (encoding.startswith("Windows") or found["confidence"] <= GUESSWORK):
        return (f"its encoding is unclear, and it was read as {encoding}; save it as UTF-8",)
    return ()
