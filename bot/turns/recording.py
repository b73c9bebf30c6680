"""Records what each turn did."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from prometheus_client import Counter, Histogram

from agent.answering.evidence import location
from agent.tracing.trace import Step
from agent.turn import Turn
from bot.chat.cards import clip
from bot.desk.context import MessageContext
from bot.desk.services import Services
from bot.logs import log_failure
from bot.people.directory import Person
from bot.store.audit import documents_of
from bot.store.citations import count_citations
from bot.store.database import insert_new, put
from bot.store.learning import was_answered
from bot.store.turns import (
    CallRecord,
    Grounds,
    ShownPassage,
    TurnRecord,
    tokens_by_call,
    tokens_spent,
)
from config.operations import Prices

log = logging.getLogger(__name__)

ASKED_LENGTH = 200
MOST_HITS = 8
MOST_SHOWN = 40
MOST_SEEN_EARLIER = 150
"""Or a long conversation's records would grow by the square of its length."""

CALLS = Counter("askdesk_calls", "Model and tool calls", ["kind", "name", "outcome"])
CALL_SECONDS = Histogram(
    "askdesk_call_seconds",
    "How long model and tool calls took",
    ["kind", "name"],
    buckets=(0.05, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60),
)
TOKENS = Counter("askdesk_tokens", "Tokens; input includes cached", ["model", "type"])


@asynccontextmanager
async def recording(
    services: Services, context: MessageContext, turn: Turn, seen_earlier: set[str]
) -> AsyncIterator[None]:
    outcome = "failed"
    try:
        async with recording_calls(services, context.job.id, context.person, turn):
            yield
        outcome = turn.state.trace.outcome
    finally:
        await _at_no_risk(_record_turn(services, context, turn, seen_earlier, outcome))


@asynccontextmanager
async def recording_calls(
    services: Services, id: str, person: Person, turn: Turn
) -> AsyncIterator[None]:
    """Counts what the turn spends, towards this person's budget too."""
    writes: list[asyncio.Task[None]] = []

    def on_step(step: Step) -> None:
        if step.kind != "search":
            _count(step)
            writes.append(
                asyncio.create_task(_at_no_risk(_record_call(services, id, person, step)))
            )

    turn.state.trace.on_step = on_step
    try:
        yield
    finally:
        await asyncio.gather(*writes)


async def tokens_today(services: Services, person: str) -> int:
    """Counted only where there is a budget."""
    if not services.settings.middleware.daily_tokens:
        return 0
    zone = services.settings.timezone
    midnight = datetime.combine(services.now().astimezone(zone).date(), time(), zone)
    async with services.database() as db:
        read, written, _ = await tokens_spent(db, midnight, person=person)
    return int(read + written)


def _count(step: Step) -> None:
    CALLS.labels(step.kind, step.name, step.outcome).inc()
    CALL_SECONDS.labels(step.kind, step.name).observe(step.ms / 1000)
    if step.kind == "model":
        for kind in ("input", "output", "cached"):
            TOKENS.labels(step.name, kind).inc(getattr(step, f"{kind}_tokens"))


async def _record_call(services: Services, turn: str, person: Person, step: Step) -> None:
    row = {name: value for name, value in vars(step).items() if hasattr(CallRecord, name)}
    row |= {"turn": turn, "person": person.key, "at": services.now()}
    async with services.database.begin_shared() as db:
        await insert_new(db, CallRecord, **row)


async def _record_turn(
    services: Services, context: MessageContext, turn: Turn, seen_earlier: set[str], outcome: str
) -> None:
    withheld = turn.state.label.sensitive or not turn.clearance.public
    steps = [
        replace(
            step,
            asked="" if withheld else clip(services.agent.mask(step.asked), ASKED_LENGTH),
            hits=() if turn.state.label.sensitive else step.hits[:MOST_HITS],
        )
        for step in sorted(turn.state.trace.steps, key=lambda step: step.started_ms)
    ]
    cited = list(filter(turn.clearance.is_for_everyone, turn.state.cited))
    shown = filter(turn.clearance.is_for_everyone, turn.evidence.passages)
    nearest = next((passage.collection for passage in (*cited, *shown)), "")
    sensitive = turn.state.label.sensitive
    # Or a report would count its own advice among the sources that the person used.
    is_report = bool(turn.reports and turn.reports.briefing)
    # An earlier run of this turn may have spent tokens too.
    async with services.database.begin_shared(context.job.lane) as db:
        calls = await tokens_by_call(db, context.job.id)
        answered = await was_answered(db, context.job.id)
        if answered is None and outcome == "failed":
            answered = False
        record = TurnRecord(
            id=context.job.id,
            person=context.person.key,
            at=services.now(),
            is_question=context.incoming.resume is None,
            sources=() if is_report else tuple(dict.fromkeys(p.title for p in cited)),
            input_tokens=sum(call.input_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            cached_tokens=sum(call.cached_tokens for call in calls),
            outcome=outcome,
            ms=turn.state.trace.elapsed_ms,
            withheld=withheld,
            steps=tuple(steps),
            office=turn.asker.office if turn.asker else "",
            collection="" if sensitive else nearest,
            answered=None if sensitive else answered,
            cost=_cost(services.settings.prices, calls),
            grounds=None if sensitive else _grounds(services, turn, seen_earlier, withheld),
        )
        if await put(db, record) and not is_report:
            await count_citations(db, documents_of(cited), services.now())


def _grounds(services: Services, turn: Turn, seen_earlier: set[str], withheld: bool) -> Grounds:
    scores = {replace(passage, score=0): passage.score for passage in turn.evidence.found}
    shown = [
        ShownPassage(
            p.source,
            p.block,
            location(replace(p, superseded=False), turn.language),
            scores.get(p),
            p.superseded,
            cited=any(c.source == p.source and p.text in c.text for c in turn.state.cited),
        )
        for p in filter(turn.clearance.is_for_everyone, turn.evidence.passages)
    ]
    understood = "" if withheld else services.agent.mask(turn.evidence.understood)
    searched = sorted(turn.clearance.unrestricted - turn.elsewhere)
    passages = tuple(shown[:MOST_SHOWN])
    seen = {*seen_earlier, *turn.state.label.shared, *(passage.source for passage in shown)}
    others = seen - {passage.source for passage in passages}
    earlier = tuple(sorted(others)) if len(others) <= MOST_SEEN_EARLIER else None
    return Grounds(tuple(searched), clip(understood, ASKED_LENGTH), passages, earlier)


def _cost(prices: Prices, calls: Sequence[Any]) -> float | None:
    if not prices.models:
        return None
    spent = ((prices.for_model(name), tokens) for name, *tokens in calls)
    return sum(price.of(*tokens) for price, tokens in spent if price)


async def _at_no_risk(write: Awaitable[None]) -> None:
    """A missing record is better than an answer given twice."""
    try:
        await write
    except Exception as error:
        log_failure(log, "A record was lost", error)
