"""How a question looks to its asker, and to those who work on it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from agent.markdown.links import as_markdown
from bot.chat.cards import Button, Card, Field, Form, Quote, clip, fields_of
from bot.desk.access import repeatable
from bot.desk.answer_card import listed
from bot.desk.services import Services
from bot.features.helpdesk.experts import is_owner, topics_on
from bot.people.directory import Person
from bot.store.card_copies import CardCopy
from bot.store.escalations import OPEN, Escalation, EscalationEvent
from config.base import Platform
from config.errors import SetupError
from config.language import Language
from config.texts import CANCEL, COMMA, Text, approvals, helpdesk

LONGEST_RECAP = 300
FOR_THE_ASKER = ("offered", "replied", "asked back", "closed", "erased")
FOR_THE_EXPERTS = ("sent", "answered back", "passed", "rerouted", "reopened")
FOR_ONE_PERSON = ("reminded", "overdue")
"""An edited card notifies nobody, so each of these kinds of event brings a new one."""


@dataclass(frozen=True)
class View:
    """What one copy shows. A person's copies share out the history, so that none repeats it."""

    escalation: Escalation
    events: Sequence[EscalationEvent]
    language: Language
    tried: tuple[Sequence[str], str]
    """As `what_was_tried` gives it."""
    expert: Person | None = None
    """Whose it is, unless the asker's."""
    since: int = 0
    until: int | None = None
    """The revisions of the history that it shows."""

    def of(self, copy: CardCopy, copies: Sequence[CardCopy]) -> "View":
        if not (self.expert or self.escalation.place.direct or copy.span[0]):
            return self  # The thread's copies leave the asker's words to this one, in their DM.
        later = (c.span[0] for c in copies if c.holder == copy.holder and c.id > copy.id)
        until = min((start for start in later if start > copy.span[0]), default=None)
        return replace(self, since=copy.span[0], until=until)

    @property
    def in_thread(self) -> bool:
        """Others read it, so it holds the experts' messages and nothing that the asker wrote."""
        return bool(self.since) and not (self.expert or self.escalation.place.direct)

    @property
    def shown(self) -> list[EscalationEvent]:
        until = self.until or self.escalation.revision + 1
        events = (e for e in self.events if not self.in_thread or e.kind in FOR_THE_ASKER)
        return [event for event in events if self.since <= event.revision < until]

    def news(self, kinds: Collection[str]) -> list[EscalationEvent]:
        """Events of these kinds. For an expert, not their own, but their reminders in this wait."""
        if not self.expert:
            return [event for event in self.shown if event.kind in kinds]
        since = self.escalation.waiting_since
        return [
            event
            for event in self.shown
            if (
                event.kind in FOR_ONE_PERSON and since and event.made_at >= since
                if event.person in self.expert.names
                else event.kind in kinds
            )
        ]


async def view_of(
    services: Services, escalation: Escalation, events: Sequence[EscalationEvent]
) -> View:
    tried = await what_was_tried(services, escalation, services.settings.unrestricted_collections)
    return View(escalation, events, escalation.language, tried)


def card_of(services: Services, view: View, platform: Platform, form: Form | None = None) -> Card:
    """The oldest messages give way where it would not fit, and a button brings them by DM."""
    card = _expert_card(services, view) if view.expert else _asker_card(services, view)
    quotes, chat = quotes_of(view.shown, view.language), services.chats[platform]
    # A dialog covers the card, and shows only its quotes.
    covered = form and chat.has_dialogs and view.expert
    asked = (Quote(helpdesk.QUESTION(view.language), view.escalation.question),) if covered else ()
    earlier = _button(view, helpdesk.EARLIER, "history")
    for first in range(len(quotes) + 1):
        buttons = (*card.buttons, earlier) if first else card.buttons
        shorter = replace(card, quotes=(*asked, *quotes[first:]), buttons=buttons, form=form)
        if chat.fits(shorter):
            break
    return shorter


def quotes_of(events: Sequence[EscalationEvent], language: Language) -> tuple[Quote, ...]:
    said = (event for event in events if event.text)
    return tuple(Quote(helpdesk.SAID[e.kind](language, name=e.name), e.text) for e in said)


def withheld_card(escalation: Escalation, language: Language) -> Card:
    """What is left with someone whose topic it no longer is."""
    return Card(text=helpdesk.NOT_YOURS_NOW(language), note=escalation.id, language=language)


async def what_was_tried(
    services: Services, escalation: Escalation, collections: frozenset[str]
) -> tuple[Sequence[str], str]:
    """The documents or collections, and the answer. Each only while it is for everyone."""
    cited = set(escalation.cited)
    turns = {escalation.answer, *escalation.turns}  # The gist may be that of one before its own.
    with suppress(SetupError):  # A question must reach its experts even while the index is down.
        readable = await services.knowledge.readable(collections, among=cited) if cited else {}
        if collections.issuperset(escalation.searched) and readable.keys() == cited:
            still_open = await repeatable(services, collections, turns) == turns
            return escalation.cited or escalation.searched, escalation.gist if still_open else ""
    return (), ""


def _asker_card(services: Services, view: View) -> Card:
    escalation, language = view.escalation, view.language
    if escalation.state == "draft":
        title, note = helpdesk.DRAFT_TITLE(language), ""
    else:
        title, note = _news(view) or helpdesk.OWN_TITLE(language), _note(services, view)
    facts = {} if escalation.place.direct else {helpdesk.REPLIES_GO: helpdesk.TO_THREAD(language)}
    return Card(
        title=title,
        fields=() if view.in_thread else _fields(view, facts),
        text=_asker_status(view),
        note=note,
        buttons=_asker_buttons(services, view),
        tone="good" if escalation.state == "answered" else "plain",
        language=language,
    )


def _expert_card(services: Services, view: View) -> Card:
    escalation, language = view.escalation, view.language
    assert view.expert
    theirs = not escalation.owner or is_owner(view.expert, escalation)
    needed = theirs and escalation.waiting_since is not None
    title = helpdesk.ASKERS_QUESTION(language, name=escalation.asker_name)
    if needed and view.until is None:
        stranded = escalation.topic not in topics_on(services, escalation.place.platform)
        call = helpdesk.NO_EXPERT_TITLE if stranded else helpdesk.EXPERT_TITLE
        title = _news(view) or call(language)
    where = helpdesk.TO_DM if escalation.place.direct else helpdesk.TO_THREAD
    facts = {helpdesk.ASKER: escalation.asker_name, helpdesk.REPLIES_GO: where(language)}
    return Card(
        title=title,
        fields=_fields(view, facts),
        text=_expert_status(view, theirs),
        note=_note(services, view),
        buttons=_expert_buttons(view, theirs),
        tone="attention" if needed else "plain",
        private=True,
        language=language,
    )


def _news(view: View) -> str:
    """Why this copy was sent."""
    latest = view.news(FOR_THE_EXPERTS if view.expert else FOR_THE_ASKER)[-1:]
    titles = (
        helpdesk.NEWS[e.kind](view.language, name=e.name) for e in latest if e.kind in helpdesk.NEWS
    )
    return next(titles, "")


def _fields(view: View, first: dict[Text, str]) -> tuple[Field, ...]:
    escalation, language = view.escalation, view.language
    if view.since and not view.expert and escalation.state != "draft":
        facts = {helpdesk.QUESTION: clip(escalation.question, LONGEST_RECAP)}
    else:
        tried, gist = view.tried
        facts = first | {
            helpdesk.TOPIC: escalation.topic,
            helpdesk.QUESTION: escalation.question,
            helpdesk.COMMENT: escalation.comment,
            helpdesk.TRIED: clip(COMMA(language).join(tried), LONGEST_RECAP),
            helpdesk.MY_ANSWER: gist,
        }
    return fields_of(facts, language)


def _note(services: Services, view: View) -> str:
    escalation = view.escalation
    time = services.local_time(escalation.sent_at or escalation.created_at)
    return helpdesk.SENT_AT(view.language, id=escalation.id, time=time)


def _asker_status(view: View) -> str:
    escalation, language = view.escalation, view.language
    names = listed(escalation.asked or (), language)
    if escalation.state == "draft" and not escalation.question:
        return helpdesk.WRITE_FIRST(language)
    if escalation.state == "draft":
        return helpdesk.WILL_SHARE(language, names=names or helpdesk.THE_ADMINS(language))
    if escalation.state == "waiting" and not names:
        return (helpdesk.SENDING if escalation.asked is None else helpdesk.NOBODY_REACHED)(language)
    if escalation.state == "waiting":
        return helpdesk.WAITS_FOR(language, names=names)
    if escalation.state == "claimed" and not escalation.waiting_since:
        return helpdesk.YOUR_TURN(language, name=as_markdown(escalation.owner_name))
    return _status(view)


def _expert_status(view: View, theirs: bool) -> str:
    escalation, language = view.escalation, view.language
    if escalation.state == "waiting":
        names = listed(escalation.asked or (), language)
        return (helpdesk.UNCLAIMED_BY if names else helpdesk.UNCLAIMED)(language, names=names)
    if escalation.state != "claimed":
        return _status(view)
    asked_back = helpdesk.ASKERS_TURN(language, name=as_markdown(escalation.asker_name))
    claimed = helpdesk.YOURS(language) if theirs else _status(view)
    return claimed if escalation.waiting_since else f"{claimed} {asked_back}"


def _status(view: View) -> str:
    escalation, language = view.escalation, view.language
    if escalation.state != "closed":
        text = helpdesk.CLAIMED if escalation.state == "claimed" else helpdesk.ANSWERED
        return text(language, name=as_markdown(escalation.owner_name) or "…")
    if not escalation.question:
        return helpdesk.ERASED(language)
    last = next((e for e in reversed(view.events) if e.kind != "offered"), None)
    if last and last.kind in ("closed", "solved"):
        return helpdesk.CLOSED_BY(language, name=as_markdown(last.name))
    return helpdesk.CLOSED(language)


def _asker_buttons(services: Services, view: View) -> tuple[Button, ...]:
    escalation = view.escalation
    others = set(topics_on(services, escalation.place.platform)) - {escalation.topic}
    topic = [(helpdesk.CHANGE_TOPIC, "topics")] * bool(others)
    if escalation.state == "draft":
        written = [(helpdesk.SEND, "send"), (approvals.EDIT, "edit")]
        moves = [*(written if escalation.question else [(helpdesk.WRITE, "edit")]), *topic]
        return _buttons(view, [*moves, (CANCEL, "discard")], lead=True)
    if escalation.state == "closed":
        return _buttons(view, [(helpdesk.REOPEN, "reopen")])
    if escalation.state == "answered":
        moves = [(helpdesk.SOLVED, "solved"), (helpdesk.ANSWER_BACK, "answer back")]
        return _buttons(view, moves, lead=True)
    their_turn = escalation.waiting_since is None
    write = helpdesk.ANSWER_BACK if their_turn else helpdesk.ADD_DETAILS
    return _buttons(view, [(write, "answer back"), *topic, (helpdesk.CLOSE, "solved")], their_turn)


def _expert_buttons(view: View, theirs: bool) -> tuple[Button, ...]:
    escalation, close = view.escalation, (helpdesk.CLOSE, "close")
    save = [(helpdesk.SAVE_REPLY, "save")] * bool(last_reply(view))
    if escalation.state == "closed":
        return _buttons(view, save)
    if escalation.state not in OPEN:
        return _buttons(view, [*save, (helpdesk.REPLY, "reply"), close])
    if not theirs:
        return _buttons(view, [(helpdesk.TAKE_OVER, "take over")])
    moves = [(helpdesk.REPLY, "reply"), *[(helpdesk.CLAIM, "claim")] * (not escalation.owner)]
    moves += [(helpdesk.ASK_BACK, "ask back"), (helpdesk.PASS_ON, "topics"), close]
    return _buttons(view, moves, lead=True)


def last_reply(view: View) -> EscalationEvent | None:
    """That of the expert whose view this is."""
    names = view.expert.names if view.expert else ()
    return next(
        (e for e in reversed(view.events) if e.kind == "replied" and e.person in names), None
    )


def _buttons(
    view: View, moves: Sequence[tuple[Text, str]], lead: bool = False
) -> tuple[Button, ...]:
    buttons = [_button(view, label, move) for label, move in moves]
    return (replace(buttons[0], style="primary"), *buttons[1:]) if lead else tuple(buttons)


def _button(view: View, label: Text, move: str) -> Button:
    return Button(label(view.language), action_of(move), view.escalation.id)


def action_of(move: str) -> str:
    return f"question: {move}"
