"""Which collection a document belongs to, when several sources hold it."""

import fnmatch
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from config.collections import Collection


@dataclass(frozen=True, slots=True)
class Claim:
    collection: str
    settings: Collection
    closeness: int
    """Greater for a source that lies nearer to the document."""
    excluded: bool = False


def narrowness(settings: Collection) -> int:
    """Greater for the kind of access that admits fewer people."""
    return 2 if settings.restricted else int(settings.per_document)


def best_claim(claims: Iterable[Claim]) -> Claim | None:
    """Of the sources with the narrowest kind of access, the nearest decides.

    What it excludes is left out altogether: an exclusion never hands a document to more readers.
    """
    best = max(
        claims,
        key=lambda c: (narrowness(c.settings), c.closeness, not c.excluded, not c.settings.guests),
        default=None,
    )
    return None if best is None or best.excluded else best


def owner(claims: Iterable[Claim]) -> str | None:
    return best.collection if (best := best_claim(claims)) else None


def folded(path: str) -> str:
    """One spelling for all the names that macOS, Windows or a file server takes for the same."""
    return unicodedata.normalize("NFC", path).casefold()


class Patterns:
    """Wildcards that match a name or run of names anywhere in a path, and all that lies below."""

    def __init__(self, patterns: Iterable[str]) -> None:
        globs = []
        for pattern in patterns:
            path = folded(pattern).replace("\\", "/").removeprefix("./").replace("**/", "*")
            path = path.removesuffix("/**").strip("/")
            # A name such as "[old] drafts" is meant literally at least as often as not.
            globs += [f"*/{path}/*", f"*/{path.replace('[', '[[]')}/*"]
        self._regex = re.compile("|".join(map(fnmatch.translate, dict.fromkeys(globs))) or "(?!)")

    def match(self, path: str) -> bool:
        return self._regex.match(f"/{folded(path)}/") is not None
