"""Questions that went badly: why, what mends them, and whether it did."""

from aiohttp import web

from agent.answering.evidence import location
from agent.tracing.trace import OK
from bot.console.curating import marked
from bot.console.indexing import PUBLISHING, follow_publishing
from bot.console.pages.answers import written_answer
from bot.console.trying import try_question
from bot.console.visit import PAGE_SIZE, Route, Visit
from bot.features.helpdesk.experts import topics_on
from bot.features.learning.authors import writable_collections
from bot.features.learning.gaps.board import AskedQuestion, GapBoard
from bot.features.learning.saved.answers import LONGEST_ANSWER
from bot.store.audit import documents_of
from bot.store.pages import page_of
from bot.store.turns import TurnRecord
from config.texts import Text
from config.texts.console import questions as texts

LONGEST_QUESTION = 1000
PATIENCE_SECONDS = 20
"""For the index to take in an answer or a file that has just been added."""


async def gaps(visit: Visit) -> web.Response:
    page = await _board(visit).page(visit.page_number, PAGE_SIZE)
    return await visit.page("gaps", t=texts, page=page)


async def refresh(visit: Visit) -> web.Response:
    await _board(visit).fresh_page(PAGE_SIZE)
    return visit.back()


async def by_document(visit: Visit) -> web.Response:
    counts = await _board(visit).documents(most=PAGE_SIZE)
    unhelpful, private = counts.unhelpful, counts.private
    return await visit.page(
        "blamed",
        t=texts,
        unhelpful=unhelpful,
        private=private,
        private_in_all=counts.private_in_all,
        visible=await visit.visible(source for source, _ in (*unhelpful, *private)),
    )


async def gap(visit: Visit) -> web.Response:
    services, shown = visit.services, await _board(visit).get(visit.required("id"))
    askings = shown.questions[::-1]
    asked = max(askings, key=lambda one: (one.turn == visit.optional("turn"), bool(one.comments)))
    async with services.database() as db:
        record = await db.get(TurnRecord, asked.turn)
    grounds = record and record.grounds
    sources = {passage.source for passage in grounds.passages} if grounds else set()
    visible = await visit.visible(sources)
    # What a model wrote may repeat any passage that it was shown.
    still_open = bool(grounds) and sources == visible.keys()
    return await visit.page(
        "gap",
        t=texts,
        gap=shown,
        asked=asked,
        askings=page_of(askings, visit.page_number, 10),
        office=record.office if record else "",
        grounds=grounds,
        still_open=still_open,
        steps=[s for s in record.steps if s.kind != "model"] if record and still_open else [],
        cause=_likely_cause(asked, record),
        visible=visible,
        outdated=marked(visit, "outdated"),
        writable=await writable_collections(services, visit.person),
        topics=topics_on(services, visit.person.platform),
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


async def answer_gap(visit: Visit) -> web.Response:
    await _board(visit).answer(visit.required("id"), *written_answer(visit))
    follow_publishing(visit)
    return visit.back("answer saved")


async def assign(visit: Visit) -> web.Response:
    await _board(visit).assign(visit.required("id"), visit.required("collection"))
    return visit.back("assigned")


async def dismiss(visit: Visit) -> web.Response:
    await _board(visit).dismiss(visit.required("id"))
    return visit.back()


async def reopen(visit: Visit) -> web.Response:
    await _board(visit).reopen(visit.required("id"))
    return visit.back()


def _board(visit: Visit) -> GapBoard:
    return GapBoard(visit.services, visit.person)


async def ask_again(visit: Visit) -> web.Response:
    question, office = visit.required("question", LONGEST_QUESTION), visit.optional("office", 200)
    await visit.background[PUBLISHING].wait(PATIENCE_SECONDS)
    trial = await try_question(visit, question, office)
    evidence, answer = trial.turn.evidence, trial.answer
    ours = list(filter(trial.turn.clearance.is_for_everyone, evidence.passages))
    scores = {(p.source, p.text): p.score for p in evidence.found}
    return await visit.page(
        "trial",
        t=texts,
        question=question,
        office=office,
        answer=answer,
        notes=trial.turn.state.notes,
        understood=evidence.understood,
        shown=[(p, location(p, visit.language), scores.get((p.source, p.text))) for p in ours],
        right=documents_of(filter(trial.turn.clearance.is_for_everyone, answer.sources)),
        visible=await visit.visible(documents_of(ours)),
        outdated=marked(visit, "outdated"),
    )


ROUTES = (
    Route("GET", "/questions", gaps, experts=True),
    Route("GET", "/questions/documents", by_document, experts=True),
    Route("GET", "/questions/gap", gap, experts=True),
    Route("POST", "/questions/refresh", refresh, experts=True),
    Route("POST", "/questions/answer", answer_gap, experts=True),
    Route("POST", "/questions/assign", assign, experts=True),
    Route("POST", "/questions/dismiss", dismiss, experts=True),
    Route("POST", "/questions/reopen", reopen, experts=True),
    Route("POST", "/questions/try", ask_again, experts=True),
)
