"""Writes settings.md and commands.md from the code, under the introduction that each has."""

import ast
import inspect
import json
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from typer.main import get_command

import bot.app.front_desk  # noqa: F401 (loads every feature)
from bot.cli.app import app
from bot.desk.feature import Command, Feature
from config.settings import Settings

DOCS = Path(__file__).parent
MARK = "<!-- `make docs` writes the rest of this page from the code. -->\n"
BOUNDS = {"gt": "over", "ge": "at least", "lt": "under", "le": "at most"}


def pages() -> dict[Path, str]:
    written = {"settings.md": _settings(Settings, "", {}), "commands.md": _commands()}
    return {
        DOCS / name: (DOCS / name).read_text("utf-8").partition(MARK)[0] + MARK + "".join(lines)
        for name, lines in written.items()
    }


def _settings(group: type[BaseModel], path: str, shown: dict[type, str]) -> Iterator[str]:
    """A table for each group. One that is used in two places is shown at the first."""
    shown[group], rows, inner = path, [], []
    fields = group.model_fields.items()
    for name, field in fields if path else sorted(fields):
        meaning, key = _meanings(group).get(name, ""), f"{path}.{name}".lstrip(".")
        if nested := next(_groups_in(field.annotation), None):
            key += {dict: ".NAME", list: "[]"}.get(get_origin(field.annotation), "")
            lead = "Takes the same keys as" if nested in shown else "See"
            if nested not in shown:
                inner += _settings(nested, key, shown)
            meaning += f" {lead} [`{shown[nested]}`](#{_anchor(shown[nested])})."
        assert meaning, f"Give the setting {key} a docstring."
        default = "required" if field.is_required() else _default(field.default)
        rows.append((f"`{name}`", default, f"{meaning} {_allowed(field)}"))
    yield f"\n{'###' if '.' in path.removesuffix('.NAME') else '##'} {path or 'Top level'}\n"
    yield _table(("Key", "Default", "Meaning"), rows)
    yield from inner


@cache
def _meanings(group: type[BaseModel]) -> dict[str, str]:
    """The docstring under each field."""
    classes = [base for base in reversed(group.__mro__) if base.__module__.startswith("config.")]
    return {
        field.target.id: text.value.value
        for base in classes
        for field, text in pairwise(ast.parse(inspect.getsource(base)).body[0].body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def _groups_in(annotation: object) -> Iterator[type[BaseModel]]:
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _groups_in(part)


def _default(value: object) -> str:
    if isinstance(value, BaseModel):
        value = getattr(value, "name", None)
    if value in (None, "", [], {}):
        return ""
    written = to_jsonable_python(value, fallback=str)
    return f"`{written if isinstance(written, str) else json.dumps(written)}`"


def _allowed(field) -> str:
    limits = [
        f"{words} {getattr(rule, bound):,}"
        for rule in field.metadata
        for bound, words in BOUNDS.items()
        if getattr(rule, bound, 0)
    ]
    if get_origin(field.annotation) is Literal:
        limits.append("one of " + ", ".join(f"`{one}`" for one in get_args(field.annotation)))
    text = ", ".join(limits)
    return text and f"{text[0].upper()}{text[1:]}."


def _commands() -> Iterator[str]:
    # Naming its commands takes none of a feature's services.
    features = [object.__new__(feature) for feature in Feature.__subclasses__()]
    commands = (command for feature in features for command in feature.handlers(Command))
    in_chat = sorted(commands, key=lambda command: command.usage.en)
    for heading, for_admins in (("In chat", False), ("In chat, for admins", True)):
        rows = [
            (f"`{c.usage.en}`", f"`{c.usage.zh}`", c.help.en, "by DM" if c.private else "in place")
            for c in in_chat
            if c.admin == for_admins
        ]
        yield f"\n## {heading}\n" + _table(("Type", "Or", "What it does", "Reply"), rows)
    yield "\n## On the command line\n"
    for name, command in get_command(app).commands.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        names = [(p.metavar or p.name.upper(), p.required) for p in arguments]
        usage = " ".join([name, *(word if needed else f"[{word}]" for word, needed in names)])
        yield f"\n### askdesk {usage}\n\n{command.help}\n"
        described = [(_spelling(p), p.help) for p in command.params if p.help]
        yield _table(("Argument", "Meaning"), described) if described else ""


def _spelling(parameter) -> str:
    if parameter.param_type_name == "argument":
        return f"`{parameter.metavar or parameter.name.upper()}`"
    value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
    return ", ".join(f"`{name}{value}`" for name in (*parameter.opts, *parameter.secondary_opts))


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = (
        " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row)
        for row in (header, ("---",) * len(header), *rows)
    )
    return "\n" + "".join(f"| {line} |\n" for line in lines)


def _anchor(heading: str) -> str:
    return "".join(c for c in heading.lower() if c.isalnum() or c == "_")


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")
