"""Questions with their right sources, which show whether a change has made the search worse."""

from collections import Counter
from functools import partial
from typing import get_args
from uuid import uuid4

from aiohttp import web

from bot.console.background_work import BackgroundWork
from bot.console.page_context import PAGE_SIZE, HttpRefusal, PageContext, route
from bot.console.rendering import address
from bot.console.trial_answers import question_and_office
from bot.desk.feature import Refusal
from bot.people.offices import other_offices_collections
from bot.store.audit import Action, AuditEntry, documents_of
from bot.store.database import Session
from bot.store.kept_questions import KeptQuestion, Verdict
from bot.store.pages import page_of
from config.texts.console import checks as texts
from config.texts.console import common

RUN = "checks"
MOST_CHECKS = 2000
MOST_SOURCES = 10


@route("GET", "/checks")
async def checks(context: PageContext) -> web.Response:
    kept = await context.services.database.read(KeptQuestion.having)
    worst_first = sorted(kept, key=lambda check: get_args(Verdict).index(check.verdict))
    page = page_of(worst_first, context.page_number, PAGE_SIZE)
    named = (source for check in page.items for source in (*check.sources, check.first_found))
    return await context.page(
        "checks",
        t=texts,
        page=page,
        visible=await context.visible(named),
        counts=Counter(check.verdict for check in worst_first),
        ran_at=max((check.ran_at for check in kept if check.ran_at), default=None),
        work=context.background[RUN],
    )


@route("POST", "/checks/new")
async def choose_sources(context: PageContext) -> web.Response:
    question, office = question_and_office(context)
    services = context.services
    collections = context.unrestricted - other_offices_collections(services.settings, office)
    findings = await services.knowledge.search(question, collections, judge=False)
    found = list({p.source: p for p in findings.passages}.values())[:MOST_SOURCES]
    return await context.page("new_check", t=texts, question=question, office=office, found=found)


@route("POST", "/checks/add")
async def add(context: PageContext) -> web.Response:
    services, (question, office) = context.services, question_and_office(context)
    chosen = (context.optional(f"source-{number}") for number in range(MOST_SOURCES + 1))
    sources = tuple(dict.fromkeys(filter(None, chosen)))
    if not sources or len(await context.visible(sources)) < len(sources):
        raise Refusal(texts.NEEDS_SOURCE)
    check = KeptQuestion(id=uuid4().hex[:8], question=question, office=office, sources=sources)
    check.note_run(*await _search(context, check), services.now())
    async with services.database.begin() as db:
        if len(await KeptQuestion.having(db)) >= MOST_CHECKS:
            raise Refusal(texts.TOO_MANY, most=MOST_CHECKS)
        db.add_all([check, _audited(context, "check added", check)])
    return context.back("check added", to=address("/checks"))


@route("POST", "/checks/remove")
async def remove(context: PageContext) -> web.Response:
    async with context.services.database.begin() as db:
        await db.delete(check := await _named(db, context))
        db.add(_audited(context, "check removed", check))
    return context.back("removed")


@route("POST", "/checks/accept")
async def accept(context: PageContext) -> web.Response:
    async with context.services.database.begin() as db:
        check = await _named(db, context)
        check.usual_rank = check.rank
        db.add(_audited(context, "check accepted", check))
    return context.back("saved")


@route("POST", "/checks/run")
async def run(context: PageContext) -> web.Response:
    work = context.background[RUN]
    work.start(partial(_run_all, context, work))
    return context.back()


async def _run_all(context: PageContext, work: BackgroundWork[None]) -> None:
    services = context.services
    kept = await services.database.read(KeptQuestion.having)
    for done, check in enumerate(kept):
        work.done, work.total = done, len(kept)
        work.doing = texts.RUNNING.filled(done=done, total=len(kept))
        rank, first = await _search(context, check)
        async with services.database.begin() as db:
            if current := await db.get(KeptQuestion, check.id):
                current.note_run(rank, first, services.now())


async def _search(context: PageContext, check: KeptQuestion) -> tuple[int | None, str]:
    """As a turn's first search does. Gives the right source's place, and the first source."""
    services = context.services
    collections = context.unrestricted - other_offices_collections(services.settings, check.office)
    quoting = not services.settings.model
    findings = await services.knowledge.search(check.question, collections, judge=quoting)
    found = documents_of(findings.passages)
    places = (place for place, source in enumerate(found, 1) if source in check.sources)
    return next(places, None), next(iter(found), "")


async def _named(db: Session, context: PageContext) -> KeptQuestion:
    if check := await db.get(KeptQuestion, context.required("id")):
        return check
    raise HttpRefusal(common.NOT_FOUND, 404)


def _audited(context: PageContext, action: Action, check: KeptQuestion) -> AuditEntry:
    """Without the question, which may be an asker's."""
    what = {"documents": check.sources, "detail": f"Check {check.id}."}
    return context.services.audit_entry(action, context.person, None, **what)
