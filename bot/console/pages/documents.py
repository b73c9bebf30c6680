"""The documents that every employee may read: how each was read, used and marked."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from aiohttp import web

from agent.answering.evidence import location
from bot.chat.cards import clip
from bot.console.background_work import BackgroundWork
from bot.console.curation_changes import curate, marked
from bot.console.page_context import PAGE_SIZE, HttpRefusal, PageContext, route
from bot.people.offices import other_offices_collections
from bot.store.citations import CitationCount, citation_counts
from bot.store.curation import EntryKind
from bot.store.pages import page_of
from config.texts.console import common
from config.texts.console import knowledge as texts
from knowledge.inventory import Disagreement, ListedDocument

OLD = timedelta(days=365)
LONGEST_SECTION = 10_000
TWINS = "search for twins"


@route("GET", "/knowledge/documents", experts=True)
async def documents(context: PageContext) -> web.Response:
    services, words = context.services, context.optional("q").casefold().split()
    collections = context.role.collections
    if wanted := context.optional("collection"):
        collections &= {wanted}
    listed = await services.knowledge.inventory(collections)
    cited = await services.database.read(citation_counts)
    excluded, outdated = marked(context, "excluded"), marked(context, "outdated")
    long_ago = f"{services.now() - OLD:%F}"
    views: dict[str, Callable[[ListedDocument], object]] = {
        "old": lambda d: d.source in cited and "" < d.date < long_ago,
        "uncited": lambda d: d.source not in cited,
        "partly": lambda d: d.warnings,
        "outdated": lambda d: d.source in outdated,
        "excluded": lambda d: d.source in excluded,
    }
    found = list(filter(views.get(context.optional("show")), listed))
    for word in words:
        found = [d for d in found if word in f"{d.title} {d.source}".casefold()]
    found.sort(key=lambda d: (-cited.get(d.source, 0), d.source))
    page = page_of(found, context.page_number, PAGE_SIZE)
    visible = await context.visible(d.source for d in page.items)
    page = replace(page, items=[d for d in page.items if d.source in visible])
    values = {"cited": cited, "excluded": excluded, "outdated": outdated, "visible": visible}
    return await context.page("documents", 200, t=texts, page=page, **values)


@route("GET", "/knowledge/document", experts=True)
async def document(context: PageContext) -> web.Response:
    services, source = context.services, context.required("source")
    collection = await context.managed(source)
    if not (sections := await services.knowledge.document(source, [collection])):
        raise HttpRefusal(common.NOT_FOUND, 404)
    cited = await services.database.get(CitationCount, source)
    listed = await services.knowledge.inventory([collection])
    before = sum(section.block < context.number("block") for section in sections)
    page = page_of(sections, context.number("page") or before // PAGE_SIZE + 1, PAGE_SIZE)
    shown = [
        (s.block, location(s, context.language), clip(s.text, LONGEST_SECTION), len(s.text))
        for s in page.items
    ]
    return await context.page(
        "document",
        t=texts,
        first=sections[0],
        page=page,
        sections=shown,
        warnings=next((d.warnings for d in listed if d.source == source), ""),
        cited=cited,
        excluded=marked(context, "excluded"),
        outdated=marked(context, "outdated"),
    )


@route("POST", "/knowledge/exclude", experts=True)
@route("POST", "/knowledge/outdate", experts=True)
async def mark(context: PageContext) -> web.Response:
    kind: EntryKind = "excluded" if context.request.path.endswith("/exclude") else "outdated"
    source, on = context.required("source"), bool(context.optional("on"))
    await curate(context, kind, await context.managed(source), source, on=on)
    return context.back(kind if on else "unmarked")


@route("GET", "/knowledge/twins", experts=True)
async def twins(context: PageContext) -> web.Response:
    work: BackgroundWork[list[Disagreement]] = context.background[TWINS]
    if not work.task:
        await look_for_twins(context)
    services, own = context.services, context.role.collections
    # A pair is gone once either has changed, or been dealt with.
    current = set(await services.knowledge.inventory(context.unrestricted))
    marks = marked(context, "excluded") | marked(context, "outdated")
    apart = [
        (office.collections, other_offices_collections(services.settings, name))
        for name, office in services.settings.offices.items()
    ]

    def stands(a: ListedDocument, b: ListedDocument) -> bool:
        two_offices = any(a.collection in here and b.collection in away for here, away in apart)
        ours = a.collection in own or b.collection in own
        return {a, b} <= current and ours and not (two_offices or marks & {a.source, b.source})

    pairs = [pair for pair in work.result or () if stands(*pair.documents)]
    page = page_of(pairs, context.page_number, 10)
    visible = await context.visible(d.source for pair in page.items for d in pair.documents)
    shown = [pair for pair in page.items if all(d.source in visible for d in pair.documents)]
    page = replace(page, items=shown)
    return await context.page("twins", t=texts, page=page, visible=visible, work=work)


@route("POST", "/knowledge/twins/find", experts=True)
async def look_for_twins(context: PageContext) -> web.Response:
    services, work = context.services, context.background[TWINS]
    collections = services.settings.unrestricted_collections
    work.start(partial(services.knowledge.disagreements, collections))
    await work.wait(0.1)  # A small index is done by then, and its page needs no reload.
    return context.back()
