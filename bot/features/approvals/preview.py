"""Freezes on a request what approving it would release."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.desk.answer_card import quotes_of
from bot.desk.services import Services
from bot.features.approvals.cards import approver_card
from bot.features.approvals.choices import released_by, without
from bot.features.approvals.forms import MOST_BOXES, edit_form
from bot.store.requests import Choice, Request

ROOM_FOR_WORDS = "…" * 300
"""Whatever the card will say around its passages."""


def preview(
    services: Services,
    request: Request,
    query: str,
    choices: Sequence[Choice],
    left_out: Sequence[str],
) -> dict[str, Any]:
    """The request's new values: as many choices as a card and its form show, on every platform."""
    choices = without(choices, left_out)
    card = replace(approver_card(services, request, "zh"), text=ROOM_FOR_WORDS + query)

    def fit(shown: Sequence[Choice]) -> bool:
        cards = (
            replace(card, quotes=quotes_of(released_by(shown), "zh")),
            replace(card, quotes=(), form=edit_form(request, shown, "zh")),
        )
        return all(chat.fits(one) for chat in services.chats.values() for one in cards)

    ticked = [index for index, choice in enumerate(choices) if choice.ticked] or [0]
    by_nearness = sorted(range(len(choices)), key=lambda i: min(abs(i - at) for at in ticked))

    def nearest(count: int) -> tuple[Choice, ...]:
        return tuple(choices[index] for index in sorted(by_nearness[:count]))

    count = min(len(choices), max(MOST_BOXES, len(ticked)))
    while not fit(shown := nearest(count)) and count:
        count -= max(count // 10, 1)
    return {"choices": shown, "passages": released_by(shown), "left_out": tuple(left_out)}
