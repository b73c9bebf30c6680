"""AsciiDoc's ifdef, ifndef and ifeval, which decide which lines are shown."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

UNDECIDED = "text under an ifeval that the file alone does not decide is left out"
_CONDITION = re.compile(r"(if(?:n?def|eval)|endif)::([^\s\[]*)\[(.*)\]")
_SETTING = re.compile(r":(!?[\w-]+!?):(?: +(.*))?")
_REFERENCE = re.compile(r"\{([\w-]+)\}")
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    **{"==": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge},
    **{"<": operator.lt, ">": operator.gt},
}
_OPERATOR = re.compile(f"({'|'.join(_OPERATORS)})")


class Conditions:
    def __init__(self) -> None:
        self.warnings: tuple[str, ...] = ()
        self._attributes = {"backend": "html5", "backend-html5": "", "doctype": "article"}

    def in_force(self, lines: Iterable[str]) -> Iterator[str]:
        shown = [True]
        for line in map(str.rstrip, lines):
            if found := _CONDITION.fullmatch(line):
                kind, names, line = found.groups()
                if kind == "endif":
                    shown = shown[:-1] or shown
                    continue
                if kind == "ifeval":
                    shown.append(shown[-1] and self._is_true(line))
                    continue
                holds = self._are_set(names) == (kind == "ifdef")
                if not line:
                    shown.append(shown[-1] and holds)
                if not (holds and line):
                    continue
            if shown[-1]:
                self._note_setting(line)
                yield line

    def _note_setting(self, line: str) -> None:
        if not (setting := _SETTING.fullmatch(line)):
            return
        name = setting[1].lower()
        if "!" in name:
            self._attributes.pop(name.strip("!"), None)
        else:
            self._attributes[name] = self._filled(setting[2] or "")[:200]

    def _filled(self, text: str) -> str:
        return _REFERENCE.sub(lambda found: self._attributes.get(found[1].lower(), found[0]), text)

    def _are_set(self, names: str) -> bool:
        are_set = (name in self._attributes for name in re.split("[,+]", names.lower()))
        return all(are_set) if "+" in names else any(are_set)

    def _is_true(self, expression: str) -> bool:
        """An attribute that the file does not set may come from whatever publishes it."""
        with suppress(ValueError, TypeError):
            left, sign, right = _OPERATOR.split(expression, 1)
            left, right = self._filled(left), self._filled(right)
            if not _REFERENCE.search(left + right):
                return _OPERATORS[sign](_operand(left), _operand(right))
        self.warnings = (UNDECIDED,)
        return False


def _operand(written: str) -> str | bool | float:
    if quoted := re.fullmatch(r"""(["'])(.*)\1""", written := written.strip()):
        return quoted[2]
    return written == "true" if written in {"true", "false"} else float(written)
