"""How a request looks to an approver, and to everyone where it was asked."""

from dataclasses import replace
from datetime import datetime

from agent.markdown.links import as_markdown
from bot.chat.cards import LONGEST_INPUT, Button, Card, Quote, Tone, clip, fields_of
from bot.desk.answer_card import level_of, listed, quotes_of
from bot.desk.arguments import arguments_of, as_text
from bot.desk.services import Services
from bot.features.approvals.approvers import gate_of, grant_days_of
from bot.store.requests import OPEN, Request, State
from config.language import Language
from config.texts import Text, approvals

MOST_INPUTS = 20

_TONES: dict[State, Tone] = {"approved": "good", "rejected": "bad"}


def approver_card(services: Services, request: Request, language: Language) -> Card:
    """Passages and arguments show only while there is something to decide."""
    asker = " · ".join(filter(None, (request.asker_name, request.asker_role)))
    unnamed = approvals.BY_DM if request.place.direct else approvals.IN_A_GROUP
    where = f"#{request.room}" if request.room else unnamed(language)
    level = level_of(services, filter(None, [request.collection]), language)
    fields = {
        approvals.ASKER: asker,
        approvals.WHERE: f"{where} ({request.place.platform.title()})",
        approvals.QUESTION: clip(request.question, LONGEST_INPUT),
        approvals.REASON: request.reason,
        approvals.LEVEL: level,
    }
    card = Card(
        title=approvals.CARD_TITLE(language, subject=request.subject),
        fields=fields_of(fields, language),
        private=True,
        language=language,
    )
    if request.state != "pending":
        return replace(
            card,
            text=_outcome(services, request, language),
            buttons=_grant_buttons(services, request, language),
            tone=_TONES.get(request.state, "plain"),
        )
    if request.collection is None:
        lead, asked = approvals.WOULD_RUN, Quote(request.tool, arguments_of(request.args) or "-")
    else:
        nothing = approvals.NOTHING_LEFT if request.choices else approvals.NO_MATCH
        lead = approvals.WOULD_RELEASE if request.passages else nothing
        asked = Quote(approvals.QUERY(language), request.args["query"] or "-")
    text, expires = lead(language, **mentioned(request)), services.local_time(request.expires_at)
    return replace(
        card,
        text=f"{approvals.EDITED(language)} {text}" if request.revision > 1 else text,
        quotes=(asked, *quotes_of(request.passages or (), language)),
        note=approvals.TYPED_HINT(language, time=expires, reference=request.reference),
        buttons=_decision_buttons(services, request, language),
        tone="attention",
    )


def withheld_card(request: Request, language: Language) -> Card:
    """What is left with someone who is no longer an approver."""
    title = approvals.CARD_TITLE(language, subject=request.subject)
    return Card(title, text=approvals.NOT_YOURS_NOW(language), private=True, language=language)


def status_card(services: Services, request: Request) -> Card:
    """It depends on nothing that the search found, so it is safe in a shared thread."""
    language = request.language
    buttons = [Button(approvals.WITHDRAW(language), "withdraw", request.id)]
    if request.state == "needs_reason":
        text = approvals.REASON_NEEDED(language)
        buttons.insert(0, Button(approvals.GIVE_REASON(language), "reason", request.id, "primary"))
    elif request.state != "pending":
        text = _outcome(services, request, language)
    elif request.stranded or not request.asked:
        text = approvals.NOBODY_REACHED(language)
    else:
        text = approvals.WAITING(language, names=listed(request.asked, language))
    return Card(
        title=(approvals.STATUS_TITLE if request.state in OPEN else approvals.CARD_TITLE)(
            language, subject=request.subject
        ),
        fields=fields_of({approvals.QUESTION: clip(request.question, 300)}, language),
        text=text,
        note=request.id,
        buttons=tuple(buttons) if request.state in OPEN else (),
        tone="attention" if request.state in OPEN else _TONES.get(request.state, "plain"),
        language=language,
    )


def mentioned(request: Request) -> dict[str, str]:
    """How a text names a request, as Markdown."""
    asker = as_markdown(request.asker_name)
    return {"subject": request.subject, "request": request.id, "asker": asker}


def awaits_confirmation(services: Services, request: Request) -> bool:
    return request.unconfirmed and _grant_lasts(services, request)


def offered_decisions(services: Services, request: Request) -> list[str]:
    gate = gate_of(services, request)
    offered: list[str] = [*gate.decisions] if gate else []
    # A form would cut a long value short.
    lengths = [len(as_text(value)) for value in request.args.values()]
    if not 0 < len(lengths) <= MOST_INPUTS or max(lengths) > LONGEST_INPUT:
        offered = [decision for decision in offered if decision != "edit"]
    if grant_days_of(services, request) and "approve" in offered:
        offered.append("grant")
    return offered


def _decision_buttons(
    services: Services, request: Request, language: Language
) -> tuple[Button, ...]:
    days = grant_days_of(services, request)
    buttons = (
        Button(approvals.APPROVE(language), "approve", request.reference, "primary"),
        Button(approvals.EDIT(language), "edit", request.reference),
        Button(approvals.REJECT(language), "reject", request.reference, "danger"),
        Button(approvals.GRANT(language, days=days), "grant", request.reference),
    )
    offered = offered_decisions(services, request)
    return tuple(button for button in buttons if button.action in offered)


def _grant_buttons(services: Services, request: Request, language: Language) -> tuple[Button, ...]:
    confirm = Button(approvals.CONFIRM(language), "confirm", request.id, "primary")
    revoke = Button(approvals.REVOKE(language), "revoke", request.id, "danger")
    if not _grant_lasts(services, request):
        return ()
    return (confirm, revoke) if request.unconfirmed else (revoke,)


def _outcome(services: Services, request: Request, language: Language) -> str:
    def words(text: Text, name: str, moment: datetime) -> str:
        time = services.local_time(moment)
        return text(language, name=as_markdown(name), time=time, **mentioned(request))

    decided_at = request.decided_at or request.created_at
    if not request.granted_until:
        return words(approvals.OUTCOMES[request.state], request.decided_by, decided_at)
    if _grant_lasts(services, request):
        grant = approvals.UNCONFIRMED if request.unconfirmed else approvals.GRANTED
    else:
        grant = approvals.REVOKED if request.revoked_by else approvals.GRANT_ENDED
    approved = words(approvals.APPROVED, request.decided_by, decided_at)
    return f"{approved} {words(grant, request.revoked_by, request.granted_until)}"


def _grant_lasts(services: Services, request: Request) -> bool:
    return request.granted_until is not None and request.granted_until > services.now()
