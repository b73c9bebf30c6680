"""Drawing a `Card` in card JSON 2.0."""

import json
import re
from collections.abc import Iterator

from bot.chat.cards import Button, Card, Chart, Checkbox, Form, Source, TextInput, clip, one_line
from bot.chat.plain_text import as_text
from bot.feishu import form_inputs
from bot.feishu.markdown import link, plain, render
from config.language import Language
from config.texts import feishu as texts
from knowledge.clients.feishu_api import Json, encoded

MAX_BYTES = 28_000
"""Feishu takes 30 KB a request, and counts styles that it adds itself."""
MAX_ELEMENTS = 200
MAX_LABEL = 100
STREAMED = "answer"
"""The id of the element that a stream writes to."""

_COLOURS = {"plain": "blue", "attention": "orange", "good": "green", "bad": "red"}


def draw(card: Card, entity: str = "") -> Json:
    """`entity` names the CardKit card that shows this, and comes back with each click."""
    return _frame(card, [*_content(card), *_controls(card, entity)])


def draw_plainly(card: Card, entity: str = "") -> Json:
    """The same words and buttons, without anything that Feishu has to interpret."""
    return _frame(card, [_paragraph(as_text(card)), *_controls(card, entity)])


def draw_stream(working: Card) -> Json:
    drawn = _frame(working, [_markdown(streamed("", working.note)) | {"element_id": STREAMED}])
    drawn["config"] |= {
        "streaming_mode": True,
        # Type fast enough to be done before the next update, and catch up at once if not.
        "streaming_config": {
            "print_frequency_ms": {"default": 30},
            "print_step": {"default": 4},
            "print_strategy": "fast",
        },
    }
    return drawn


def streamed(text: str, activity: str) -> str:
    """The text and the activity share an element, so that an update is one call."""
    grey = f"<font color='grey'>{plain(one_line(activity))}</font>" if activity.strip() else ""
    return "\n\n".join(filter(None, [render(text), grey])) or "…"


def serialised(content: Json) -> str:
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"))


def fits(card: Card) -> bool:
    if len(card.text) > MAX_BYTES:
        return False
    content = serialised(draw(card, entity="0" * 40))
    # A request holds the card as a string within JSON, so it is escaped twice.
    return len(encoded(content)) <= MAX_BYTES and content.count('"tag":') <= MAX_ELEMENTS


def _frame(card: Card, elements: list[Json]) -> Json:
    config = {
        "update_multi": True,
        "enable_forward": not card.private,
        "summary": {"content": _summary(card)},
    }
    drawn: Json = {"schema": "2.0", "config": config, "body": {"elements": elements}}
    if card.title:
        drawn["header"] = {"title": _text(card.title), "template": _COLOURS[card.tone]}
    return drawn


def _summary(card: Card) -> str:
    """What notifications and the chat list show."""
    if card.private:
        return texts.PRIVATE(card.language)
    return one_line(re.sub(r"[*`#<>]", "", (card.title or card.text or card.note)[:80]))


def _content(card: Card) -> Iterator[Json]:
    if card.fields:
        yield _markdown("\n".join(f"{_bold(f.label)}  {plain(f.value)}" for f in card.fields))
    yield from map(_chart, card.charts)
    if text := render(card.text):
        yield _markdown(text)
    for quote in card.quotes:
        if quote.heading:
            yield _markdown(_bold(quote.heading))
        yield _paragraph(quote.text)
    if card.sources:
        yield {"tag": "hr"}
        yield _markdown("\n".join(map(_source, card.sources))) | {"text_size": "notation"}
    if card.note:
        yield _paragraph(card.note, text_size="notation", text_color="grey")
    if people := [name for name in card.notify if re.fullmatch(r"ou_\w+", name)]:
        yield _markdown(" ".join(f"<at id={person}></at>" for person in people))


def _source(source: Source) -> str:
    title = link(one_line(source.title), source.link)
    location = plain(f" · {one_line(source.location)}") if source.location else ""
    return f"{plain(f'[{source.number}]')} {title}{location}"


def _chart(chart: Chart) -> Json:
    points = [{"x": x, "y": y} for x, y in zip(chart.labels, chart.values, strict=True)]
    spec = {
        "type": "line",
        "title": {"text": chart.heading},
        "data": {"values": points},
        "xField": "x",
        "yField": "y",
    }
    return {"tag": "chart", "aspect_ratio": "2:1", "chart_spec": spec}


def _controls(card: Card, entity: str) -> Iterator[Json]:
    context = {"entity": entity, "language": card.language}
    if card.form:
        yield _form(card.form, context)
        # Outside the form, a required input that is empty cannot hold it back.
        yield _button(card.form.cancel, context)
    elif card.buttons:
        columns = [
            {"tag": "column", "width": "auto", "elements": [_button(button, context)]}
            for button in card.buttons
        ]
        yield {"tag": "column_set", "flex_mode": "flow", "columns": columns}


def _form(form: Form, context: Json) -> Json:
    submit = _button(form.submit, context | form_inputs.remembered(form))
    elements = [
        _markdown(_bold(form.title)),
        *(element for control in form.inputs for element in _input(control, context["language"])),
        submit | {"name": "askdesk_submit", "form_action_type": "submit"},
    ]
    return {"tag": "form", "name": "askdesk_form", "elements": elements}


def _input(control: TextInput | Checkbox, language: Language) -> Iterator[Json]:
    if isinstance(control, Checkbox):
        text = _text("\n".join(filter(None, [one_line(control.label), control.text])))
        yield {"tag": "checker", "name": control.name, "text": text, "checked": control.checked}
        return
    for number, (name, value) in enumerate(form_inputs.boxes(control).items(), 1):
        yield {
            "tag": "input",
            "name": name,
            "label": _text(control.label if number == 1 else f"{control.label} ({number})"),
            "placeholder": _text(texts.BOX_SIZE(language)),
            "default_value": value,
            "required": control.required and number == 1,
            "input_type": "multiline_text",
            "max_length": form_inputs.BOX,
            "width": "fill",
        }


def _button(button: Button, context: Json) -> Json:
    value = {"action": button.action, "value": button.value, **context}
    return {
        "tag": "button",
        "text": _text(clip(button.label, MAX_LABEL)),
        "type": button.style,
        "behaviors": [{"type": "callback", "value": value}],
    }


def _bold(text: str) -> str:
    return f"**{plain(one_line(text))}**" if text.strip() else ""


def _markdown(content: str) -> Json:
    return {"tag": "markdown", "content": content}


def _paragraph(text: str, **style: str) -> Json:
    return {"tag": "div", "text": _text(text) | style}


def _text(content: str) -> Json:
    return {"tag": "plain_text", "content": content}
