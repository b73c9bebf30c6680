"""Questions that were handed to a person, and what has happened to each."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, String, case, delete, or_, select, union, update
from sqlalchemy.orm import Mapped, mapped_column

from bot.chat.events import Place
from bot.store.card_copies import drop_copies
from bot.store.database import Session
from bot.store.heard import Heard
from bot.store.learning import Comment, GivenAnswer, Names
from bot.store.pages import Page, page_of_rows
from bot.store.table import JsonOf, Table
from config.language import Language

State = Literal["draft", "waiting", "claimed", "answered", "closed"]
OPEN = ("waiting", "claimed")
ENDED = ("answered", "closed")
Kind = Literal[
    "offered",
    "sent",
    "claimed",
    "replied",
    "asked back",
    "answered back",
    "passed",
    "rerouted",
    "closed",
    "solved",
    "reopened",
    "reminded",
    "overdue",
    "erased",
]
OF_A_GAP = "gap:"
"""How the `answer` of an assigned gap's question begins."""
UNOWNED = {"owner": None, "owner_name": ""}
NO_WORDS: Mapping[str, Any] = {"question": "", "comment": "", "gist": "", "turns": ()}
AT_REST = dict.fromkeys(("waiting_since", "due_at", "asked"))
"""The values of a question that waits for no expert."""


def closed_at(moment: datetime) -> dict[str, Any]:
    return {"state": "closed", "closed_at": moment, **AT_REST}


class Escalation(Table):
    """It holds no restricted text. A draft is what its asker has not sent, and is theirs alone."""

    __tablename__ = "escalations"

    id: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str] = mapped_column(unique=True)
    """The turn that it comes from, or whatever else keeps it from being made twice."""
    turns: Mapped[Names] = mapped_column(JsonOf(Names), default=())
    """Those whose questions it holds."""
    asker: Mapped[str]
    asker_key: Mapped[str] = mapped_column(index=True)
    asker_name: Mapped[str]
    place: Mapped[Place] = mapped_column(JsonOf(Place))
    public: Mapped[bool] = mapped_column(default=False)
    language: Mapped[Language] = mapped_column(String)
    topic: Mapped[str]
    """The collection whose experts it is for."""
    question: Mapped[str]
    comment: Mapped[str] = mapped_column(default="")
    gist: Mapped[str] = mapped_column(default="")
    """How the bot's answer began."""
    cited: Mapped[Names] = mapped_column(JsonOf(Names), default=())
    searched: Mapped[Names] = mapped_column(JsonOf(Names), default=())
    experts_only: Mapped[bool] = mapped_column(default=False)
    """Its asker agreed to less than today's card says: to this topic's experts, and no admin."""

    state: Mapped[State] = mapped_column(String, index=True)
    revision: Mapped[int] = mapped_column(default=1)
    """Rises with each change."""
    owner: Mapped[str | None]
    """The `Person.key` of whoever has claimed it."""
    owner_name: Mapped[str] = mapped_column(default="")
    asked: Mapped[Names | None] = mapped_column(JsonOf(Names))
    """The names of those whom it has reached. None until that has been tried."""
    cards_behind: Mapped[bool] = mapped_column(default=False, index=True)
    created_at: Mapped[datetime]
    changed_at: Mapped[datetime]
    sent_at: Mapped[datetime | None] = mapped_column(index=True)
    first_reply_at: Mapped[datetime | None]
    closed_at: Mapped[datetime | None]
    waiting_since: Mapped[datetime | None]
    """Since when the next move has been the experts'. None while it is the asker's."""
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """When to look whether a reminder is due, or an answered question can be closed."""


class EscalationEvent(Table):
    __tablename__ = "escalation_events"
    in_order_of = "id"

    id: Mapped[int] = mapped_column(primary_key=True)
    escalation: Mapped[str] = mapped_column(index=True)
    revision: Mapped[int]
    """The one that it brought about."""
    kind: Mapped[Kind] = mapped_column(String)
    person: Mapped[str] = mapped_column(default="")
    """The `Person.key` of whoever did it, or was reminded."""
    name: Mapped[str] = mapped_column(default="")
    text: Mapped[str] = mapped_column(default="")
    """As it was typed."""
    made_at: Mapped[datetime]


async def stored(db: Session, draft: Escalation) -> Escalation:
    """The draft, or what its answer has led to already."""
    if made := await Escalation.having(db, answer=draft.answer):
        return made[0]
    db.add(draft)
    await db.flush()
    return draft


async def events_of(db: Session, escalation: str) -> Sequence[EscalationEvent]:
    return await EscalationEvent.having(db, escalation=escalation)


async def change_unless_changed(
    db: Session, seen: Escalation, values: Mapping[str, Any]
) -> Escalation | None:
    unchanged = update(Escalation).filter_by(id=seen.id, revision=seen.revision)
    changing = unchanged.values({**values, "revision": seen.revision + 1})
    return await db.scalar(changing.returning(Escalation))


async def unclosed(db: Session) -> Sequence[str]:
    return (await db.scalars(select(Escalation.id).where(Escalation.state != "closed"))).all()


async def queue_page(
    db: Session,
    *,
    names: Collection[str],
    topics: Collection[str],
    admin: bool,
    ended: bool,
    number: int,
    size: int,
) -> Page[Escalation]:
    """The longest wait first, or of those that have ended, the latest.

    An answered question stays in its asker's queue, since the next move is theirs.
    """
    own = Escalation.asker_key.in_(names) | Escalation.asker.in_(names)
    theirs = or_(own, Escalation.topic.in_(topics), *[~Escalation.experts_only] * admin)
    current = Escalation.state.in_(OPEN) | (own & (Escalation.state == "answered"))
    rows = select(Escalation).where(theirs, Escalation.state != "draft")
    if ended:
        rows = rows.where(~current).order_by(Escalation.changed_at.desc(), Escalation.id)
    else:
        waits = case((own, 2), (Escalation.waiting_since.is_(None), 1), else_=0)
        rows = rows.where(current).order_by(waits, Escalation.waiting_since, Escalation.id)
    return await page_of_rows(db, rows, number, size)


async def answers_of(db: Session, turns: Collection[str]) -> Sequence[GivenAnswer]:
    """Oldest first."""
    answers = select(GivenAnswer).where(GivenAnswer.id.in_(turns))
    return (await db.scalars(answers.order_by(GivenAnswer.at))).all()


async def erase_escalations(db: Session, which: ColumnElement[bool]) -> int:
    ids = (await db.scalars(delete(Escalation).where(which).returning(Escalation.id))).all()
    await db.execute(delete(EscalationEvent).where(EscalationEvent.escalation.in_(ids)))
    await drop_copies(db, ids)
    return len(ids)


async def discard_draft(db: Session, id: str) -> bool:
    return bool(await erase_escalations(db, (Escalation.id == id) & (Escalation.state == "draft")))


async def forget_where_quoted(db: Session, names: Collection[str], now: datetime) -> None:
    """An assigned gap, or a colleague's follow-up, may hold their words under another's name."""
    asked = union(
        select(GivenAnswer.id).where(GivenAnswer.person.in_(names)),
        select(Heard.turn).filter_by(role="pointed at").where(Heard.person.in_(names)),
    )
    commented = select(Comment.answer).where(Comment.person.in_(names))
    questions, comments = set(await db.scalars(asked)), set(await db.scalars(commented))
    held = await db.execute(select(Escalation.id, Escalation.answer, Escalation.turns))
    for id, answer, turns in held.all():
        has_comments = answer.startswith(OF_A_GAP) and not comments.isdisjoint(turns)
        if has_comments or not questions.isdisjoint(turns):
            one = await db.get_one(Escalation, id)
            ending = {} if one.state in ("draft", "closed") else closed_at(now)
            values = {**NO_WORDS, **ending, "changed_at": now, "cards_behind": True}
            await change_unless_changed(db, one, values)


async def forget_in_escalations(db: Session, names: Collection[str], turns: Collection[str]) -> int:
    """`turns` are colleagues' questions in their words. Returns how many questions went."""
    theirs = Escalation.asker.in_(names) | Escalation.asker_key.in_(names)
    erased = await erase_escalations(db, theirs | Escalation.answer.in_(turns))
    touched = select(EscalationEvent.escalation).where(EscalationEvent.person.in_(names))
    redrawn = update(Escalation).values(cards_behind=True, revision=Escalation.revision + 1)
    await db.execute(redrawn.where(Escalation.id.in_(touched)))
    # The next delivery finds a claimed question with no owner, and gives it back to the experts.
    await db.execute(redrawn.where(Escalation.owner.in_(names)).values(UNOWNED))
    return erased
