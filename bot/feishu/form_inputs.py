"""A form's texts. Feishu's boxes are small, so a long text runs on through several."""

from bot.chat.cards import LONGEST_LONG_INPUT, Checkbox, Form, TextInput
from knowledge.clients.feishu_api import Json

BOX = 1000
"""The most characters that a box can take. The client drops the rest of what is pasted."""


class InputOverflow(Exception):
    """A box was filled to its last character, and nothing follows."""


def boxes(control: TextInput) -> dict[str, str]:
    """What each of its boxes starts with, by name."""
    room = LONGEST_LONG_INPUT if control.long or len(control.value) > BOX else BOX
    return {
        _name(control.name, start // BOX): control.value[start : start + BOX]
        for start in range(0, room, BOX)
    }


def remembered(form: Form) -> Json:
    """For the submit button to bring back, since Feishu may leave out what is empty or unticked."""
    texts = [control for control in form.inputs if isinstance(control, TextInput)]
    return {
        "blank": {i.name: False if isinstance(i, Checkbox) else "" for i in form.inputs},
        "full": [name for i in texts for name, value in boxes(i).items() if len(value) == BOX],
    }


def entered(button: Json, filled: Json) -> dict[str, str | bool]:
    return {
        name: _joined(name, filled, button.get("full", []))
        if blank == ""
        else bool(filled.get(name))
        for name, blank in button.get("blank", {}).items()
    }


def _joined(name: str, filled: Json, began_full: list[str]) -> str:
    text, separator, may_be_cut = "", "", False
    for box in (_name(name, number) for number in range(LONGEST_LONG_INPUT // BOX)):
        if part := filled.get(box):
            text += separator + part
            is_full = len(part) >= BOX
            separator = "" if is_full or box in began_full else "\n"
            may_be_cut = is_full and box not in began_full
    if may_be_cut:
        raise InputOverflow
    return text


def _name(name: str, number: int) -> str:
    return f"{name}__{number}" if number else name
