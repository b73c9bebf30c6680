"""How much a file may hold. docs/formats.md states the same figures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from knowledge.document import Blank, Unreadable

MB = 2**20
MAX_FILE_BYTES = 100 * MB
MAX_CHARACTERS = 30_000_000
MAX_PAGES = 5_000
MAX_OCR_PAGES = 30
MAX_CELLS = 20_000_000
MAX_XML_BYTES = 100 * MB
"""Of a part of an Office file that is held in memory whole."""
MAX_STREAMED_XML_BYTES = 1024 * MB

TOO_LARGE = f"it is larger than {MAX_FILE_BYTES // MB} MB"
UNREAD_OBJECTS = "its embedded objects, such as formulas, are not read; save it as .pdf"
UNREAD_INCLUDES = "the files that it includes are not read as part of it"
CUT_SHORT = "its end is missing, so it may be incomplete; copy or save it again"
OUT_OF_TIME = "the time for one file ran out (retrieval.read_seconds); split the file"


def listed(names: Sequence[object], separator: str = ", ") -> str:
    """For a warning, which stays short whatever the file holds."""
    return separator.join([*map(str, names[:10]), *["…"] * (len(names) > 10)])


def pages_are(numbers: Sequence[int]) -> str:
    """As in "page 3 is" or "pages 3, 12–30 are"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    names = listed([f"{run[0]}–{run[-1]}" if run[1:] else run[0] for run in runs])
    return f"pages {names} are" if numbers[1:] else f"page {names} is"


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Unreadable(f"it has a table of more than {MAX_CELLS:,} cells; split it")


@contextmanager
def guarded(content: bytes) -> Iterator[None]:
    """Refuses a file of the wrong size, and makes whatever a parser raises an `Unreadable`."""
    if not content:
        raise Blank("it is empty")
    if len(content) > MAX_FILE_BYTES:
        raise Unreadable(TOO_LARGE)
    try:
        yield
    except (Unreadable, MemoryError):
        raise
    except RecursionError:
        raise Unreadable("its content is nested too deeply") from None
    except Exception as error:
        # Only the type: a parser's message may quote the document.
        cause = f"it is damaged, or not what its extension says ({type(error).__name__})"
        raise Unreadable(cause) from error
