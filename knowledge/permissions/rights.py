"""What one search may use of the documents that have readers of their own."""

from dataclasses import dataclass

from knowledge.permissions.readers import EMPLOYEES


@dataclass(frozen=True)
class Rights:
    principals: frozenset[str] = frozenset({EMPLOYEES})
    vetoed: frozenset[str] = frozenset()
    """The sources of documents that their service has just denied this person, or excluded ones."""


ANY_EMPLOYEE = Rights()
