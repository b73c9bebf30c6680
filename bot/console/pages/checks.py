"""Questions with their right sources, which show whether a change has made the search worse."""

from collections import Counter
from functools import partial
from typing import get_args
from uuid import uuid4

from aiohttp import web

from bot.console.background import Work
from bot.console.rendering import address
from bot.console.trying import others_than
from bot.console.visit import PAGE_SIZE, Barred, Route, Visit
from bot.desk.audit import audit_entry
from bot.desk.refusal import Refusal
from bot.store.audit import Action, AuditEntry, documents_of
from bot.store.checks import KeptQuestion, Verdict, kept_questions
from bot.store.database import Session
from bot.store.pages import page_of
from config.texts.console import checks as texts
from config.texts.console import common

RUN = "checks"
MOST_CHECKS = 2000
MOST_SOURCES = 10
LONGEST_QUESTION = 1000


async def checks(visit: Visit) -> web.Response:
    async with visit.services.database() as db:
        kept = await kept_questions(db)
    worst_first = sorted(kept, key=lambda check: get_args(Verdict).index(check.verdict))
    page = page_of(worst_first, visit.page_number, PAGE_SIZE)
    named = (source for check in page.items for source in (*check.sources, check.first_found))
    return await visit.page(
        "checks",
        t=texts,
        page=page,
        visible=await visit.visible(named),
        counts=Counter(check.verdict for check in worst_first),
        ran_at=max((check.ran_at for check in kept if check.ran_at), default=None),
        work=visit.background[RUN],
    )


async def choose_sources(visit: Visit) -> web.Response:
    question, office = visit.required("question", LONGEST_QUESTION), visit.optional("office", 200)
    collections = visit.unrestricted - others_than(visit.services.settings, office)
    findings = await visit.services.knowledge.search(question, collections, judge=False)
    found = list({p.source: p for p in findings.passages}.values())[:MOST_SOURCES]
    return await visit.page("new_check", t=texts, question=question, office=office, found=found)


async def add(visit: Visit) -> web.Response:
    services, question = visit.services, visit.required("question", LONGEST_QUESTION)
    chosen = (visit.optional(f"source-{number}") for number in range(MOST_SOURCES + 1))
    sources = tuple(dict.fromkeys(filter(None, chosen)))
    if not sources or len(await visit.visible(sources)) < len(sources):
        raise Refusal(texts.NEEDS_SOURCE)
    office = visit.optional("office", 200)
    check = KeptQuestion(id=uuid4().hex[:8], question=question, office=office, sources=sources)
    check.note_run(*await _search(visit, check), services.now())
    async with services.database.begin() as db:
        if len(await kept_questions(db)) >= MOST_CHECKS:
            raise Refusal(texts.TOO_MANY, most=MOST_CHECKS)
        db.add_all([check, _audited(visit, "check added", check)])
    return visit.back("check added", to=address("/checks"))


async def remove(visit: Visit) -> web.Response:
    async with visit.services.database.begin() as db:
        await db.delete(check := await _named(db, visit))
        db.add(_audited(visit, "check removed", check))
    return visit.back("removed")


async def accept(visit: Visit) -> web.Response:
    async with visit.services.database.begin() as db:
        check = await _named(db, visit)
        check.usual_rank = check.rank
        db.add(_audited(visit, "check accepted", check))
    return visit.back("saved")


async def run(visit: Visit) -> web.Response:
    work = visit.background[RUN]
    work.start(partial(_run_all, visit, work))
    return visit.back()


async def _run_all(visit: Visit, work: Work[None]) -> None:
    services = visit.services
    async with services.database() as db:
        kept = await kept_questions(db)
    for done, check in enumerate(kept):
        work.done, work.total = done, len(kept)
        work.doing = texts.RUNNING.filled(done=done, total=len(kept))
        rank, first = await _search(visit, check)
        async with services.database.begin() as db:
            if current := await db.get(KeptQuestion, check.id):
                current.note_run(rank, first, services.now())


async def _search(visit: Visit, check: KeptQuestion) -> tuple[int | None, str]:
    """As a turn's first search does. Gives the right source's place, and the first source."""
    services = visit.services
    collections = visit.unrestricted - others_than(services.settings, check.office)
    quoting = not services.settings.model
    findings = await services.knowledge.search(check.question, collections, judge=quoting)
    found = documents_of(findings.passages)
    places = (place for place, source in enumerate(found, 1) if source in check.sources)
    return next(places, None), next(iter(found), "")


async def _named(db: Session, visit: Visit) -> KeptQuestion:
    if check := await db.get(KeptQuestion, visit.required("id")):
        return check
    raise Barred(common.NOT_FOUND, 404)


def _audited(visit: Visit, action: Action, check: KeptQuestion) -> AuditEntry:
    """Without the question, which may be an asker's."""
    what = {"documents": check.sources, "detail": f"Check {check.id}."}
    return audit_entry(visit.services, action, visit.person, None, **what)


ROUTES = (
    Route("GET", "/checks", checks),
    Route("POST", "/checks/new", choose_sources),
    Route("POST", "/checks/add", add),
    Route("POST", "/checks/remove", remove),
    Route("POST", "/checks/accept", accept),
    Route("POST", "/checks/run", run),
)
