"""Previous and Next on a card that shows one page of a list."""

from dataclasses import replace
from typing import Any

from bot.chat.cards import Button, Card
from bot.store.pages import Page
from config.texts import paging


def with_paging(card: Card, page: Page[Any], action: str, subject: str = "") -> Card:
    """The buttons bring `subject` and a page number back to `action`. See `page_wanted`."""
    if page.last == 1:
        return card
    language = card.language
    neighbours = {paging.PREVIOUS: page.number - 1, paging.NEXT: page.number + 1}
    buttons = (
        Button(label(language), action, page_value(number, subject))
        for label, number in neighbours.items()
        if 1 <= number <= page.last
    )
    position = paging.POSITION(language, number=page.number, last=page.last)
    return replace(card, note=f"{position} {card.note}".strip(), buttons=(*card.buttons, *buttons))


def page_value(number: int, subject: str = "") -> str:
    """For any button that leads to a page, or must find its way back to one."""
    return f"{number}:{subject}"


def page_wanted(value: str) -> tuple[int, str]:
    """The page number and the subject in a button's value."""
    number, _, subject = value.partition(":")
    return int(number) if number.isdecimal() else 1, subject
