"""Turns cards into Block Kit."""

import html
import math
import re
from collections.abc import Iterator
from typing import Any

from bot.chat.cards import Button, Card, Chart, Quote, Source, clip
from bot.chat.plain_text import as_text
from bot.slack.api import Json
from bot.slack.markdown import defuse, link, markdown_blocks, part, rich_text, text

MAX_CHARACTERS = 12_000
_MAX_BLOCKS = 50
_MAX_CHARTS = 2
_MAX_POINTS = 20
_BUTTONS_IN_A_ROW = 25
_MARKS = {"plain": "", "attention": "🔔 ", "good": "✅ ", "bad": "⛔ "}

BUTTON_ID = re.compile(r"button:\d+:(?P<action>.*)", re.DOTALL)


def message(card: Card) -> Json:
    """The arguments that post this card, or put it in place of another."""
    return {
        "text": _notification(card),
        "blocks": _blocks(card, in_message=True),
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
    }


def plain_message(card: Card) -> Json:
    """The same words and buttons, without anything that Slack has to interpret."""
    words = "\n\n".join(filter(None, [card.title, as_text(card)]))
    controls = _parts(Card(notify=card.notify, buttons=card.buttons), in_message=True)
    return message(card) | {"blocks": [rich_text(part("section", text(words))), *controls]}


def notice(words: str) -> Json:
    """A plain text for one person."""
    return {"text": _inert(words), "blocks": [rich_text(part("section", text(words)))]}


def home(card: Card) -> Json:
    return {"type": "home", "blocks": _blocks(card, in_message=False)}


def fits(card: Card) -> bool:
    if len(card.text) > MAX_CHARACTERS or len(defuse(card.text)) > MAX_CHARACTERS:
        return False
    blocks = _blocks(card, in_message=True)
    return len(blocks) <= _MAX_BLOCKS and _characters(blocks) <= MAX_CHARACTERS


def _blocks(card: Card, *, in_message: bool) -> list[Json]:
    """The last block can carry an id, which Slack would drop from a table."""
    blocks = list(_parts(card, in_message))
    if not blocks or blocks[-1]["type"] == "markdown":
        blocks.append(rich_text(part("section")))
    return blocks


def _parts(card: Card, in_message: bool) -> Iterator[Json]:
    if card.title:
        yield {"type": "header", "text": plain_text(_MARKS[card.tone] + card.title, 150)}
    if card.fields:
        yield _lines([_labelled(field.label, field.value) for field in card.fields])
    for index, chart in enumerate(card.charts):
        yield _chart(chart, drawn=in_message and index < _MAX_CHARTS)
    yield from markdown_blocks(card.text, tables=in_message)
    yield from map(quote_block, card.quotes)
    if card.sources:
        yield _lines([_source(source) for source in card.sources])
    for start in range(0, len(card.note), 2000):
        yield {"type": "context", "elements": [plain_text(card.note[start : start + 2000], 2000)]}
    if card.notify:
        people = [({"type": "user", "user_id": user}, text(" ")) for user in card.notify]
        yield rich_text(part("section", *(element for pair in people for element in pair)))
    buttons = [_button(index, button) for index, button in enumerate(card.buttons)]
    for start in range(0, len(buttons), _BUTTONS_IN_A_ROW):
        yield {"type": "actions", "elements": buttons[start : start + _BUTTONS_IN_A_ROW]}


def plain_text(words: str, limit: int) -> Json:
    return {"type": "plain_text", "text": clip(words, limit) or " ", "emoji": False}


def _lines(lines: list[list[Json]]) -> Json:
    elements = [element for line in lines for element in (text("\n"), *line)]
    return rich_text(part("section", *elements[1:]))


def _labelled(label: str, value: str) -> list[Json]:
    return [text(f"{label}: ", bold=True), text(value)]


def quote_block(quote: Quote) -> Json:
    heading = [part("section", text(quote.heading, bold=True))] if quote.heading else []
    return rich_text(*heading, part("quote", text(quote.text)))


def _source(source: Source) -> list[Json]:
    mark = "🌐 " if source.from_web else ""
    location = f" · {clip(source.location, 150)}" if source.location else ""
    title = link(source.link or "", clip(source.title or source.link or "", 150))
    return [text(f"[{source.number}] {mark}"), title, text(location)]


def _chart(chart: Chart, *, drawn: bool) -> Json:
    """Slack's charts have no gaps, so such points are left out. What it can't draw is listed."""
    pairs = zip(chart.labels, chart.values, strict=True)
    points = [(x, y) for x, y in pairs if y is not None and math.isfinite(y)]
    labels = [clip(label, 20) for label, _ in points]
    if not (drawn and 0 < len(set(labels)) == len(labels) <= _MAX_POINTS):
        figures = " · ".join(f"{label} {value:,.10g}{chart.unit}" for label, value in points)
        return _lines([_labelled(chart.title, figures or "–")])
    data = [{"label": clip(label, 20), "value": value} for label, value in points]
    unit = {"y_label": clip(chart.unit, 50)} if chart.unit else {}
    return {
        "type": "data_visualization",
        "title": clip(chart.title, 50) or "–",
        "chart": {
            "type": "line",
            "series": [{"name": clip(chart.title, 20) or "–", "data": data}],
            "axis_config": {"categories": labels, **unit},
        },
    }


def _button(index: int, button: Button) -> Json:
    return {
        "type": "button",
        "text": plain_text(button.label, 75),
        "action_id": f"button:{index}:{button.action}",  # no two in a block may be equal
        **({"value": button.value} if button.value else {}),
        **({"style": button.style} if button.style != "default" else {}),
    }


def _notification(card: Card) -> str:
    if card.private:
        return _inert(card.title) or "🔒"
    return _inert(card.title or card.text or card.note) or "…"


def _inert(words: str) -> str:
    """A top-level `text` is mrkdwn, where Slack links whatever looks like an address."""
    short = clip(" ".join(words[:1000].split()), 200)
    return defuse(html.escape(re.sub(r"(?<=[.:])(?=[^\s\d])", "\u200b", short), quote=False))


def _characters(value: Any) -> int:
    if isinstance(value, dict):
        return sum(_characters(inner) for key, inner in value.items() if key != "type")
    if isinstance(value, list):
        return sum(map(_characters, value))
    return len(value) if isinstance(value, str) else 0
