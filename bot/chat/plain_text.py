"""A card as plain text, for when a platform rejects its formatting."""

from bot.chat.cards import Card, Chart


def as_text(card: Card) -> str:
    """Everything but the title and the controls."""
    parts = [
        "\n".join(f"{field.label}: {field.value}" for field in card.fields),
        *map(_chart_as_text, card.charts),
        card.text,
        *(f"{quote.heading}\n{quote.text}" for quote in card.quotes),
        "\n".join(f"[{s.number}] {s.title} {s.location}".strip() for s in card.sources),
        card.note,
    ]
    return "\n\n".join(filter(None, parts))


def _chart_as_text(chart: Chart) -> str:
    points = zip(chart.labels, chart.values, strict=True)
    return "\n".join([chart.heading, *(f"{x}: {y}" for x, y in points if y is not None)])
