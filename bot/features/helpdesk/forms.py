"""The forms on a question's cards, and the choice of its topic."""

from dataclasses import replace

from agent.markdown.links import as_markdown
from bot.chat.cards import Button, Card, Field, Form, TextInput, clip
from bot.desk.paging import with_paging
from bot.desk.services import Services
from bot.features.helpdesk.cards import LONGEST_RECAP, View, action_of
from bot.features.helpdesk.experts import topics_on
from bot.store.pages import page_of
from config.language import half_in
from config.texts import CANCEL, Text, approvals, helpdesk, paging

TOPICS_ON_A_PAGE = 12

_MESSAGES = {
    "reply": (helpdesk.REPLY, helpdesk.YOUR_ANSWER, True),
    "ask back": (helpdesk.ASK_BACK, helpdesk.YOUR_QUESTION, True),
    "close": (helpdesk.CLOSE, helpdesk.NOTE_TO_ASKER, False),
    "pass": (helpdesk.PASS_TO, helpdesk.NOTE_TO_TEAM, False),
    "answer back": (helpdesk.ANSWER_BACK, helpdesk.YOUR_MESSAGE, True),
    "reopen": (helpdesk.REOPEN, helpdesk.STILL_NEEDED, False),
}
"""By move: the title, the input's label, and whether it must be filled in."""
MOVES_WITH_FORMS = (*_MESSAGES, "edit")


def form_for(move: str, view: View, topic: str = "") -> Form:
    escalation, language = view.escalation, view.language
    if move == "edit":
        inputs = (
            TextInput("text", helpdesk.QUESTION(language), escalation.question, required=True),
            TextInput("comment", helpdesk.COMMENT(language), escalation.comment),
        )
        return _form(view, approvals.EDIT(language), inputs, approvals.PREVIEW, move)
    title, label, required = _MESSAGES[move]
    if move == "reopen" and not escalation.question:
        label, required = helpdesk.QUESTION, True
    text = TextInput("text", label(language), required=required, long=required)
    submit = helpdesk.SEND if required else helpdesk.PASS_ON if topic else title
    return _form(view, title(language, topic=topic), (text,), submit, move, topic)


def topics_card(services: Services, view: View, number: int) -> Card | None:
    """An expert who has claimed it can also give it back to their own team."""
    escalation, language = view.escalation, view.language
    may_return = view.expert and escalation.owner
    topics = topics_on(services, escalation.place.platform)
    if not (topics := [topic for topic in topics if topic != escalation.topic or may_return]):
        return None
    page, collections = page_of(topics, number, TOPICS_ON_A_PAGE), services.settings.collections
    action = action_of("pass" if view.expert else "topic")
    described = (
        (topic, clip(half_in(language, collections[topic].description), 200))
        for topic in page.items
    )
    question = Field(helpdesk.QUESTION(language), clip(escalation.question, LONGEST_RECAP) or "…")
    now = Field(helpdesk.TOPIC(language), escalation.topic)
    card = Card(
        title=helpdesk.WHICH_TOPIC(language),
        fields=(now,) if view.in_thread else (question, now),
        text="\n".join(f"- `{topic}` {as_markdown(about)}".strip() for topic, about in described),
        buttons=tuple(Button(topic, action, f"{escalation.id} {topic}") for topic in page.items),
        private=bool(view.expert),
        language=language,
    )
    card = with_paging(card, page, action_of("more topics"), escalation.id)
    back = Button(paging.BACK(language), action_of("show"), escalation.id)
    return replace(card, buttons=(*card.buttons, back))


def _form(
    view: View, title: str, inputs: tuple[TextInput, ...], submit: Text, move: str, topic: str = ""
) -> Form:
    id, language = view.escalation.id, view.language
    return Form(
        title,
        inputs,
        Button(submit(language), action_of(f"{move} form"), f"{id} {topic}".strip(), "primary"),
        Button(CANCEL(language), action_of("show"), id),
    )
