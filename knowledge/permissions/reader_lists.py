"""Tells which of thousands of lists of readers admit a person."""

from array import array
from collections import defaultdict
from collections.abc import Set
from itertools import chain, compress

import numpy as np

from knowledge.permissions.readers import Readers


class ReaderLists:
    """Lists share their levels, such as their space's, so each level is judged once."""

    def __init__(self) -> None:
        self._starts: dict[int, int] = {}
        """By a list's number: where its levels begin in `_levels_of_lists`."""
        self._levels_of_lists = array("q")
        self._levels: dict[frozenset[str], int] = {}
        self._levels_naming: dict[str, list[int]] = defaultdict(list)

    def add(self, number: int, readers: Readers) -> bool:
        """Whether it is new. Unknown readers admit nobody, and are left out."""
        if number in self._starts or not readers.levels:
            return False
        self._starts[number] = len(self._levels_of_lists)
        for level in readers.levels:
            if level not in self._levels:
                for principal in level:
                    self._levels_naming[principal].append(len(self._levels))
                self._levels[level] = len(self._levels)
            self._levels_of_lists.append(self._levels[level])
        return True

    def admitting(self, principals: Set[str]) -> tuple[int, ...]:
        passed = np.zeros(len(self._levels), bool)
        passed[list(chain.from_iterable(self._levels_naming.get(p, ()) for p in principals))] = True
        starts = np.fromiter(self._starts.values(), int)
        admits = np.logical_and.reduceat(passed[np.asarray(self._levels_of_lists)], starts)
        return tuple(compress(self._starts, admits.tolist()))
