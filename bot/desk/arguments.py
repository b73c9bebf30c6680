"""A tool's arguments, as a person reads them before it runs."""

import json
from collections.abc import Mapping
from typing import Any

LONGEST_ARGUMENTS = 6000


def too_long_to_check(args: Mapping[str, Any]) -> bool:
    return len(json.dumps(args, ensure_ascii=False)) > LONGEST_ARGUMENTS


def as_text(argument: Any) -> str:
    return argument if isinstance(argument, str) else json.dumps(argument, ensure_ascii=False)


def arguments_of(args: Mapping[str, Any]) -> str:
    """A value's further lines are indented, so that none can pass for another argument."""
    lines = (f"{name}: {as_text(value)}".splitlines() for name, value in args.items())
    return "\n".join("\n    ".join(parts) for parts in lines)
