"""What the bot shows, on any platform.

`Card.text` is Markdown, whose links the desk has vetted. Every other string is plain text.
An adapter renders both so that they can ping nobody, load no image and unfurl no link.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from config.language import Language
from config.texts import Text

Tone = Literal["plain", "attention", "good", "bad"]

LONGEST_INPUT = 1000
"""Characters that every platform has room for in a form's input."""
LONGEST_LONG_INPUT = 3000


@dataclass(frozen=True)
class Field:
    label: str
    value: str


@dataclass(frozen=True)
class Quote:
    """A text that is shown exactly as it is, and never cut short."""

    heading: str
    text: str


@dataclass(frozen=True)
class Source:
    """What a citation such as [1] points to."""

    number: int
    title: str
    location: str = ""
    link: str | None = None
    passage: str = ""
    """For platforms that can open a source in place."""
    from_web: bool = False


@dataclass(frozen=True)
class Chart:
    """A line over a few labelled points. None is a gap."""

    title: str
    labels: tuple[str, ...]
    values: tuple[float | None, ...]
    unit: str = ""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


@dataclass(frozen=True)
class Button:
    label: str
    action: str
    value: str = ""
    style: Literal["default", "primary", "danger"] = "default"


@dataclass(frozen=True)
class TextInput:
    name: str
    label: str
    value: str = ""
    required: bool = False
    long: bool = False
    """It needs room for `LONGEST_LONG_INPUT` characters."""


@dataclass(frozen=True)
class Checkbox:
    name: str
    label: str
    checked: bool = False
    text: str = ""
    """What the box stands for. Like a quote, it is shown exactly and never cut short."""


@dataclass(frozen=True)
class Form:
    title: str
    inputs: tuple[TextInput | Checkbox, ...]
    submit: Button
    cancel: Button
    """Clicked to get the card back, where the form took the place of its buttons."""

    def refilled(self, entered: Mapping[str, str | bool]) -> Self:
        """With what someone has already entered, in the inputs that have those names."""
        inputs = tuple(
            replace(one, checked=bool(entered.get(one.name, one.checked)))
            if isinstance(one, Checkbox)
            else replace(one, value=str(entered.get(one.name, one.value)))
            for one in self.inputs
        )
        return replace(self, inputs=inputs)


@dataclass(frozen=True)
class Card:
    """One message. Its parts are drawn in this order, and empty ones are left out."""

    title: str = ""
    fields: tuple[Field, ...] = ()
    charts: tuple[Chart, ...] = ()
    text: str = ""
    quotes: tuple[Quote, ...] = ()
    sources: tuple[Source, ...] = ()
    note: str = ""
    """Small print."""
    notify: tuple[str, ...] = ()
    """Ids of people to mention. The only way to ping anyone."""
    buttons: tuple[Button, ...] = ()
    form: Form | None = None
    """Only in a `Reaction`: a dialog where the platform has them, else a part of the card."""

    tone: Tone = "plain"
    private: bool = False
    """Not to be forwarded, nor quoted in a notification."""
    language: Language = "en"


def text_card(text: Text, language: Language, tone: Tone = "plain") -> Card:
    return Card(text=text(language), tone=tone, language=language)


def fields_of(facts: Mapping[Text, str], language: Language) -> tuple[Field, ...]:
    """Empty ones are left out."""
    return tuple(Field(label(language), fact) for label, fact in facts.items() if fact)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip_line(text: str, length: int) -> str:
    return clip(one_line(text), length)
