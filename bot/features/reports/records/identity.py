"""The names under which a person's rows may stand."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

_ADDRESS = re.compile(r"[^<>]*<([^<>]+)>")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d+")


@dataclass(frozen=True)
class RecordKeys:
    """As the platform and the people file give it, never as anyone typed it."""

    email: str = ""
    ids: frozenset[tuple[str, str]] = frozenset()
    """Each is a platform, and the person's id there."""
    employee_number: str = ""
    accounts: frozenset[str] = frozenset()
    """`Person.names`."""

    @property
    def names(self) -> set[str]:
        own = (self.email, *dict(self.ids).values(), *self.accounts)
        return {name.lower() for name in own if name} | ({self.number} - {""})

    @property
    def number(self) -> str:
        return name_in(self.employee_number)


def name_in(cell: str) -> str:
    """Empty if the cell names nobody, as when a spreadsheet has rounded a long id."""
    name = unicodedata.normalize("NFKC", cell).strip().lower().lstrip("'")
    if name.endswith(">") and (address := _ADDRESS.fullmatch(name)):
        name = address[1]
    if name.endswith(".0") and name[:-2].isdigit():
        name = name[:-2]
    return "" if _ROUNDED.fullmatch(name) else name.removeprefix("mailto:")


def spellings(names: Iterable[str]) -> dict[str, set[str]]:
    """The numeric ids, by what is left of them once Excel has dropped their leading zeros."""
    found = defaultdict(set)
    for name in filter(str.isdigit, names):
        found[name.lstrip("0")].add(name)
    return found
