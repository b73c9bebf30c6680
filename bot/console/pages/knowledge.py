"""The collections: where their documents come from, who their experts are, and the glossary."""

from collections import defaultdict
from functools import partial

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from bot.console.background import Work
from bot.console.curating import curate
from bot.console.indexing import advance
from bot.console.visit import PAGE_SIZE, Barred, Route, Visit
from bot.desk.refusal import Refusal
from bot.features.admin.reindex import reindex_everywhere
from bot.store.pages import page_of
from config.base import Who
from config.texts import commands
from config.texts.console import common
from config.texts.console import knowledge as texts
from knowledge.results import IndexState, Problem, Reindexed

REINDEX = "reindex"
LONGEST_TERM = 200


async def sources(visit: Visit) -> web.Response:
    services, state = visit.services, await visit.services.knowledge.state()
    collections = services.settings.collections
    shown = {
        n: c for n, c in collections.items() if visit.role.admin or n in visit.role.collections
    }
    named, unnamed = _problems(visit, state)
    return await visit.page(
        "sources",
        t=texts,
        state=state,
        collections=shown,
        named=named,
        unnamed=unnamed,
        added={(e.collection, e.name) for e in services.curation.of_kind("expert")},
        work=visit.background[REINDEX],
        summary=commands.REINDEXED,
    )


async def unreadable(visit: Visit) -> web.Response:
    named, _ = _problems(visit, await visit.services.knowledge.state())
    wanted = visit.optional("collection")
    problems = [p for name, some in named.items() if wanted in ("", name) for p in some]
    page = page_of(problems, visit.page_number, PAGE_SIZE)
    return await visit.page("unreadable", t=texts, page=page)


def _problems(visit: Visit, state: IndexState) -> tuple[dict[str, list[Problem]], dict[str, int]]:
    """By collection: those that may be named, and the number of the others.

    A problem names its document, so it is shown only where every employee may read them all. A
    held document came from a restricted collection, with its name.
    """
    nameable = visit.role.collections & visit.services.settings.open_collections
    named: dict[str, list[Problem]] = defaultdict(list)
    unnamed: dict[str, int] = defaultdict(int)
    for problem in state.problems:
        if problem.expected:
            continue
        if problem.collection in nameable and not problem.held:
            named[problem.collection].append(problem)
        else:
            unnamed[problem.collection] += 1
    return named, unnamed


async def reindex(visit: Visit) -> web.Response:
    work: Work[Reindexed] = visit.background[REINDEX]

    work.start(partial(reindex_everywhere, visit.services, partial(advance, work)))
    return visit.back()


async def add_expert(visit: Visit) -> web.Response:
    services, collection = visit.services, _open_collection(visit)
    try:
        name = TypeAdapter(Who).validate_python(visit.required("person", 200))
    except ValidationError:
        raise Refusal(texts.NO_SUCH_PERSON) from None
    people = (await services.people.roster([name])).people
    if not people or any(person.profile.outsider for person in people):
        raise Refusal(texts.NO_SUCH_PERSON)
    if name not in services.settings.collections[collection].experts:
        await _change_experts(visit, collection, name, on=True)
    return visit.back("saved")


async def remove_expert(visit: Visit) -> web.Response:
    await _change_experts(visit, _open_collection(visit), visit.required("person"), on=False)
    return visit.back("removed")


async def _change_experts(visit: Visit, collection: str, name: str, *, on: bool) -> None:
    await curate(visit, "expert", collection, name, on=on)
    for feature in visit.services.features:
        await feature.settings_changed()


def _open_collection(visit: Visit) -> str:
    name = visit.required("collection")
    if name not in visit.role.collections & visit.services.settings.open_collections:
        raise Barred(common.NOT_FOUND, 404)
    return name


async def glossary(visit: Visit) -> web.Response:
    services = visit.services
    added = [(e.name, e.meaning, e.author) for e in services.curation.of_kind("term")]
    written = [(term, meaning, "") for term, meaning in services.settings.glossary.items()]
    page = page_of(sorted([*added, *written]), visit.page_number, 2 * PAGE_SIZE)
    return await visit.page("glossary", t=texts, page=page)


async def add_term(visit: Visit) -> web.Response:
    term, meaning = (" ".join(visit.required(n, LONGEST_TERM).split()) for n in ("term", "meaning"))
    if not all(any(map(str.isalnum, phrase)) for phrase in (term, meaning)):
        raise Refusal(texts.TERM_NEEDS_WORDS)
    if term.lower() in map(str.lower, visit.services.settings.glossary):
        raise Refusal(texts.TERM_IN_SETTINGS)
    await _change_term(visit, term.lower(), meaning)
    return visit.back("term added")


async def remove_term(visit: Visit) -> web.Response:
    await _change_term(visit, visit.required("term"), "")
    return visit.back("removed")


async def _change_term(visit: Visit, term: str, meaning: str) -> None:
    """The glossary serves every collection, so an expert changes only their own terms."""
    authors = {entry.name: entry.author for entry in visit.services.curation.of_kind("term")}
    if not visit.role.admin and authors.get(term, visit.person.key) != visit.person.key:
        raise Barred(texts.OTHERS_TERM, 403)
    await curate(visit, "term", "", term, on=bool(meaning), meaning=meaning)


ROUTES = (
    Route("GET", "/knowledge", sources, experts=True),
    Route("GET", "/knowledge/unreadable", unreadable, experts=True),
    Route("POST", "/knowledge/reindex", reindex),
    Route("POST", "/knowledge/experts/add", add_expert),
    Route("POST", "/knowledge/experts/remove", remove_expert),
    Route("GET", "/knowledge/glossary", glossary, experts=True),
    Route("POST", "/knowledge/glossary/add", add_term, experts=True),
    Route("POST", "/knowledge/glossary/remove", remove_term, experts=True),
)
