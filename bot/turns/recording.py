"""Records what each turn did."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime, time

from prometheus_client import Counter, Histogram

from agent.tracing.trace import Step
from agent.turn import Turn
from bot.desk.answer_card import clip
from bot.desk.context import MessageContext
from bot.desk.services import Services
from bot.logs import log_failure
from bot.store.turns import CallRecord, TurnRecord, tokens_spent

log = logging.getLogger(__name__)

ASKED_LENGTH = 200
MOST_HITS = 8

CALLS = Counter("askdesk_calls", "Model and tool calls", ["kind", "name", "outcome"])
CALL_SECONDS = Histogram(
    "askdesk_call_seconds",
    "How long model and tool calls took",
    ["kind", "name"],
    buckets=(0.05, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60),
)
TOKENS = Counter("askdesk_tokens", "Tokens; input includes cached", ["model", "type"])


@asynccontextmanager
async def recording(services: Services, context: MessageContext, turn: Turn) -> AsyncIterator[None]:
    writes: list[asyncio.Task[None]] = []

    def on_step(step: Step) -> None:
        if step.kind != "search":
            _count(step)
            writes.append(asyncio.create_task(_at_no_risk(_record_call(services, context, step))))

    turn.state.trace.on_step = on_step
    outcome = "failed"
    try:
        yield
        outcome = turn.state.trace.outcome
    finally:
        await asyncio.gather(*writes)
        await _at_no_risk(_record_turn(services, context, turn, outcome))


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


async def _record_call(services: Services, context: MessageContext, step: Step) -> None:
    row = {name: value for name, value in vars(step).items() if hasattr(CallRecord, name)}
    row |= {"turn": context.job.id, "person": context.person.key, "at": services.now()}
    async with services.database.begin() as db:
        db.add(CallRecord(**row))


async def _record_turn(
    services: Services, context: MessageContext, turn: Turn, outcome: str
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
    titles = (p.title for p in turn.state.cited if turn.clearance.is_for_everyone(p))
    # An earlier run of this turn may have spent tokens too.
    async with services.database.begin() as db:
        read, written, cached = await tokens_spent(db, turn=context.job.id)
        await db.merge(
            TurnRecord(
                id=context.job.id,
                person=context.person.key,
                at=services.now(),
                is_question=context.incoming.resume is None,
                sources=tuple(dict.fromkeys(titles)),
                input_tokens=read,
                output_tokens=written,
                cached_tokens=cached,
                outcome=outcome,
                ms=turn.state.trace.elapsed_ms,
                withheld=withheld,
                steps=tuple(steps),
            )
        )


async def _at_no_risk(write: Awaitable[None]) -> None:
    """A missing record is better than an answer given twice."""
    try:
        await write
    except Exception as error:
        log_failure(log, "A record was lost", error)
