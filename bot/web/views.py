"""Cards and messages in the form that the page draws."""

import math
from dataclasses import asdict
from typing import Any

from bot.chat.cards import Card
from bot.web.history import HistoryEntry
from bot.web.markdown import elements, is_web_link, passage_elements, source_elements

View = dict[str, Any]


def card_view(card: Card) -> View:
    view = asdict(card)
    view["text"] = elements(card.text, {source.number for source in card.sources})
    for quote in view["quotes"]:
        quote["elements"] = passage_elements(quote["text"])
    for source in view["sources"]:
        source["passage"] = source_elements(source["passage"])
        if not is_web_link(source["link"] or ""):
            source["link"] = None
    for chart in view["charts"]:  # JSON has no NaN
        chart["values"] = [
            v if v is not None and math.isfinite(v) else None for v in chart["values"]
        ]
    return view


def entry_view(entry: HistoryEntry) -> View:
    return {
        "id": entry.id,
        "channel": None if entry.direct else entry.chat,
        "thread": entry.thread or None,
        "sender": entry.sender or None,
        "text": entry.text,
        "mentions_bot": entry.mentions_bot,
        "files": [{"name": file.name, "size": file.size} for file in entry.attachments],
        "card": entry.card and card_view(entry.card),
        "streaming": entry.streaming,
        "sent_at": entry.sent_at.timestamp(),
        "changed_at": entry.changed_at.timestamp(),
    }
