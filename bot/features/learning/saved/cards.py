"""How saved answers look to experts."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bot.chat.cards import (
    LONGEST_LONG_INPUT,
    Button,
    Card,
    Field,
    Form,
    Quote,
    TextInput,
    clip,
    clip_line,
    text_card,
)
from bot.desk.paging import page_value, with_paging
from bot.features.learning.saved.answers import LONGEST_ANSWER
from bot.store.learning import SavedAnswer
from bot.store.pages import Page
from config.language import Language
from config.texts import CANCEL, approvals, learning, paging

LONGEST_LINE = 140

# Up to the last white space that leaves room in the input, or failing that as much as fits.
_INPUT_FULL = re.compile(
    rf"(.{{1,{LONGEST_LONG_INPUT}}}\Z|.{{1,{LONGEST_LONG_INPUT - 500}}}(?<=\S)(?=\s)"
    rf"|.{{{LONGEST_LONG_INPUT - 500}}})(\s*)",
    re.DOTALL,
)


def saved_card(
    saved: SavedAnswer, language: Language, *, in_review: bool = False, page: int = 0
) -> Card:
    """`page` is that of the list that it was opened from."""
    value, buttons = _value(saved, page), []
    in_review &= saved.state == "saved"
    if saved.question and (saved.state == "draft" or in_review):
        label = learning.STILL_RIGHT if in_review else learning.SAVE
        buttons.append(Button(label(language), "save answer", value, "primary"))
    if saved.state != "retracted":
        label = learning.DISCARD if saved.state == "draft" else learning.RETRACT
        buttons.append(Button(approvals.EDIT(language), "edit answer", value))
        buttons.append(Button(label(language), "retract answer", value, "danger"))
    if page:
        buttons.append(Button(paging.BACK(language), "saved answers", page_value(page, saved.id)))
    lead = learning.REVIEW if in_review else learning.SAVED_LEADS[saved.state]
    byline = learning.BYLINE(language, name=saved.author_name, date=saved.written_at.date())
    return Card(
        title=learning.SAVED_TITLES[saved.state](language),
        fields=(Field(approvals.QUESTION(language), saved.question or learning.WORD_IT(language)),),
        text=lead(language, collection=saved.collection),
        quotes=(Quote(learning.ANSWER(language), clip(saved.text, LONGEST_ANSWER) or "–"),),
        note=byline,
        buttons=tuple(buttons),
        tone="good" if saved.state == "saved" and not in_review else "plain",
        language=language,
    )


def retraction_card(saved: SavedAnswer, language: Language, page: int) -> Card:
    value = _value(saved, page)
    return replace(
        saved_card(saved, language),
        title=learning.RETRACT_TITLE(language),
        text=learning.RETRACT_LEAD(language, collection=saved.collection),
        buttons=(
            Button(learning.RETRACT(language), "answer retracted", value, "danger"),
            Button(CANCEL(language), "show answer", value),
        ),
        tone="attention",
    )


def editing_card(saved: SavedAnswer, language: Language, page: int) -> Card:
    """A text that is too long for one input goes on in the next."""
    value, label = _value(saved, page), learning.ANSWER(language)
    first, *more = [part for part, _ in _INPUT_FULL.findall(saved.text)] or [""]
    inputs = (
        TextInput("question", approvals.QUESTION(language), saved.question, required=True),
        TextInput("text", label, first, required=True, long=True),
        *(
            TextInput(f"text{n}", learning.ANSWER_PART(language, number=n), part, long=True)
            for n, part in enumerate(more, 2)
        ),
        TextInput("collection", learning.COLLECTION(language), saved.collection, required=True),
    )
    verb = approvals.PREVIEW if saved.state == "draft" else learning.SAVE
    submit = Button(verb(language), "answer edited", value, "primary")
    cancel = Button(CANCEL(language), "show answer", value)
    form = Form(approvals.EDIT(language), inputs, submit, cancel)
    card = replace(saved_card(saved, language, page=page), form=form)
    return replace(card, quotes=()) if more else card


def text_entered(saved: SavedAnswer, inputs: Mapping[str, str | bool]) -> str:
    """The parts of `editing_card`, with the white space that was between them."""
    gaps = [gap for _, gap in _INPUT_FULL.findall(saved.text)] or [""]
    names = ["text", *(f"text{n}" for n in range(2, len(gaps) + 1))]
    return "".join(f"{inputs.get(name, '')}{gap}" for name, gap in zip(names, gaps, strict=True))


def list_card(page: Page[SavedAnswer], language: Language) -> Card:
    if not page.total:
        return text_card(learning.NONE_SAVED, language)
    quotes = (
        Quote(
            f"{number}. {clip_line(saved.question, LONGEST_LINE)}",
            f"{clip_line(saved.text, LONGEST_LINE)}\n{saved.collection} · {saved.author_name} · "
            f"{saved.written_at.date()}",
        )
        for number, saved in page.numbered()
    )
    buttons = (
        Button(learning.OPEN(language, number=number), "show answer", _value(saved, page.number))
        for number, saved in page.numbered()
    )
    title = learning.SAVED_LIST(language, count=page.total)
    card = Card(title, quotes=tuple(quotes), buttons=tuple(buttons), language=language)
    return with_paging(card, page, "saved answers")


def answer_meant(value: str) -> tuple[str, int, int]:
    """The id, the revision and the page in a button's value."""
    id, revision, page, *_ = *value.split("."), "0"
    return id, int(revision), int(page)


def _value(saved: SavedAnswer, page: int) -> str:
    return f"{saved.id}.{saved.revision}.{page}"
