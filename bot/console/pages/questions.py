"""Questions that went badly: why, what mends them, and whether it did."""

from functools import partial

from aiohttp import web

from agent.answering.evidence import location
from agent.tracing.trace import OK
from bot.console.curation_changes import marked
from bot.console.index_progress import PUBLISHING, back_while_publishing
from bot.console.page_context import PAGE_SIZE, PageContext, route
from bot.console.pages.answers import written_answer
from bot.console.trial_answers import question_and_office, try_question
from bot.desk.access import repeatable
from bot.features.helpdesk.experts import topics_on
from bot.features.learning.gaps.board import AskedQuestion, GapBoard
from bot.features.learning.saved.answers import LONGEST_ANSWER
from bot.store.audit import documents_of
from bot.store.pages import page_of
from bot.store.turns import TurnRecord
from config.texts import Text
from config.texts.console import questions as texts

FILING, FILING_SECONDS = "filing of questions", 2
PATIENCE_SECONDS = 20
"""For the index to take in an answer or a file that has just been added."""


@route("GET", "/questions", experts=True)
async def gaps(context: PageContext) -> web.Response:
    page = await _board(context).page(context.page_number, PAGE_SIZE)
    if not page.total:  # Questions are filed twice a minute, and "none" must be true now.
        filing = context.background[FILING]
        filing.start(partial(_board(context).fresh_page, PAGE_SIZE))
        await filing.wait(FILING_SECONDS)
        page = await _board(context).page(1, PAGE_SIZE)
    return await context.page("gaps", t=texts, page=page)


@route("POST", "/questions/refresh", experts=True)
async def refresh(context: PageContext) -> web.Response:
    await _board(context).fresh_page(PAGE_SIZE)
    return context.back()


@route("GET", "/questions/documents", experts=True)
async def by_document(context: PageContext) -> web.Response:
    counts = await _board(context).documents(most=PAGE_SIZE)
    visible = await context.visible(source for source, _ in (*counts.unhelpful, *counts.private))
    return await context.page("by_document", 200, t=texts, visible=visible, **vars(counts))


@route("GET", "/questions/gap", experts=True)
async def gap(context: PageContext) -> web.Response:
    services, shown = context.services, await _board(context).get(context.required("id"))
    askings = shown.questions[::-1]
    asked = max(askings, key=lambda one: (one.turn == context.optional("turn"), bool(one.comments)))
    record = await services.database.get(TurnRecord, asked.turn)
    grounds = record and record.grounds
    visible = await context.visible(p.source for p in (grounds.passages if grounds else ()))
    still_open = bool(await repeatable(services, context.unrestricted, {asked.turn}))
    return await context.page(
        "gap",
        t=texts,
        gap=shown,
        asked=asked,
        askings=page_of(askings, context.page_number, 10),
        office=record.office if record else "",
        grounds=grounds,
        still_open=still_open,
        steps=[s for s in record.steps if s.kind != "model"] if record and still_open else [],
        cause=_likely_cause(asked, record),
        visible=visible,
        outdated=marked(context, "outdated"),
        topics=topics_on(services, context.person.platform),
        longest=LONGEST_ANSWER,
    )


def _likely_cause(asked: AskedQuestion, record: TurnRecord | None) -> Text:
    if not (record and record.grounds):
        return texts.NO_RECORD
    if any(passage.cited and passage.superseded for passage in record.grounds.passages):
        return texts.CITED_OLDER
    if not asked.unanswered:
        return texts.RATED_BADLY
    found = any(step.kind == "search" and step.outcome == OK for step in record.steps)
    return texts.FOUND_NO_ANSWER if found else texts.FOUND_NOTHING


@route("POST", "/questions/answer", experts=True)
async def answer_gap(context: PageContext) -> web.Response:
    await _board(context).answer(context.required("id"), *written_answer(context))
    return back_while_publishing(context, "answer saved")


@route("POST", "/questions/assign", experts=True)
async def assign(context: PageContext) -> web.Response:
    await _board(context).assign(context.required("id"), context.required("collection"))
    return context.back("assigned")


@route("POST", "/questions/dismiss", experts=True)
async def dismiss(context: PageContext) -> web.Response:
    await _board(context).dismiss(context.required("id"))
    return context.back()


@route("POST", "/questions/reopen", experts=True)
async def reopen(context: PageContext) -> web.Response:
    await _board(context).reopen(context.required("id"))
    return context.back()


def _board(context: PageContext) -> GapBoard:
    return GapBoard(context.services, context.person)


@route("POST", "/questions/try", experts=True)
async def ask_again(context: PageContext) -> web.Response:
    question, office = question_and_office(context)
    await context.background[PUBLISHING].wait(PATIENCE_SECONDS)
    turn, answer = await try_question(context, question, office)
    evidence = turn.evidence
    ours = list(filter(turn.clearance.is_for_everyone, evidence.passages))
    scores = {(p.source, p.text): p.score for p in evidence.found}
    return await context.page(
        "trial",
        t=texts,
        question=question,
        office=office,
        answer=answer,
        notes=turn.state.notes,
        understood=evidence.understood,
        shown=[(p, location(p, context.language), scores.get((p.source, p.text))) for p in ours],
        right=documents_of(filter(turn.clearance.is_for_everyone, answer.sources)),
        visible=await context.visible(documents_of(ours)),
        outdated=marked(context, "outdated"),
    )
