"""The forms behind Edit, Reject and Give a reason, and how their inputs are read."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import Any

from agent.answering.evidence import caption
from bot.chat.cards import Button, Checkbox, Form, TextInput, clip
from bot.desk.arguments import as_text
from bot.store.jobs import digest
from bot.store.requests import Choice, Request
from config.language import Language
from config.texts import CANCEL, Text, approvals

Inputs = Mapping[str, str | bool]

MOST_BOXES = 40


def edit_form(request: Request, choices: Sequence[Choice], language: Language) -> Form:
    arguments = (
        TextInput(
            field,
            approvals.QUERY(language) if request.collection else name,
            as_text(request.args[name]),
            required=bool(request.collection),
        )
        for field, name in _editable(request).items()
    )
    boxes = (
        Checkbox(
            _box_name(box),
            clip(f"{n}. {caption(box[0].place, language)}", 70),
            box[0].ticked,
            "\n".join(choice.statement.alone for choice in box),
        )
        for n, box in enumerate(_boxes(choices), 1)
    )
    submit = Button(approvals.PREVIEW(language), "edited", request.reference, "primary")
    return _form(approvals.EDIT, (*arguments, *boxes), submit, language)


def reject_form(request: Request, language: Language) -> Form:
    reason = TextInput("reason", approvals.REJECT_REASON(language))
    submit = Button(approvals.REJECT(language), "rejected", request.reference, "danger")
    return _form(approvals.REJECT, (reason,), submit, language)


def reason_form(request: Request) -> Form:
    reason = TextInput("reason", approvals.REASON(request.language), required=True)
    submit = Button(approvals.SEND(request.language), "reasoned", request.id, "primary")
    return _form(approvals.GIVE_REASON, (reason,), submit, request.language)


def edited_arguments(request: Request, inputs: Inputs) -> dict[str, Any]:
    """Raises `ValueError`, with the argument's name, for one that was JSON and no longer is."""
    args = dict(request.args)
    for field, name in _editable(request).items():
        written = str(inputs.get(field, ""))
        try:
            args[name] = written if isinstance(args[name], str) else json.loads(written)
        except ValueError:
            raise ValueError(name) from None
    return args


def as_ticked(choices: Sequence[Choice], inputs: Inputs) -> list[Choice]:
    return [
        replace(choice, ticked=bool(inputs.get(_box_name(box))))
        for box in _boxes(choices)
        for choice in box
    ]


def _boxes(choices: Sequence[Choice]) -> list[Sequence[Choice]]:
    """One for each. Only when all are ticked can there be too many, and then neighbours share."""
    size = max(ceil(len(choices) / MOST_BOXES), 1)
    return [choices[start : start + size] for start in range(0, len(choices), size)]


def _box_name(box: Sequence[Choice]) -> str:
    """The same after someone else's edit, so that a form which is shown again keeps its ticks."""
    return "keep" + digest(repr([(c.place.source, c.statement, c.position) for c in box]))


def _editable(request: Request) -> dict[str, str]:
    """Argument names by input name. The collection is fixed: others approve for other ones."""
    names = ["query"] if request.collection else list(request.args)
    return {f"argument{n}": name for n, name in enumerate(names)}


def _form(
    title: Text, inputs: tuple[TextInput | Checkbox, ...], submit: Button, language: Language
) -> Form:
    return Form(title(language), inputs, submit, Button(CANCEL(language), "back", submit.value))
