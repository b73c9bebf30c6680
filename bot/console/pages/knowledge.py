"""The collections: where their documents come from, who their experts are, and the glossary."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from bot.console.curation_changes import curate
from bot.console.index_progress import advance
from bot.console.page_context import PAGE_SIZE, HttpRefusal, PageContext, route
from bot.desk.feature import Refusal
from bot.desk.services import Services
from bot.features.admin.reindex import reindex_everywhere
from bot.people.directory import Person
from bot.store.escalations import Escalation
from bot.store.pages import page_of
from config.base import Who
from config.texts import commands
from config.texts.console import common
from config.texts.console import knowledge as texts
from knowledge.results import IndexState, Problem

REINDEX = "reindex"
LONGEST_TERM = 200


@route("GET", "/knowledge", experts=True)
async def sources(context: PageContext) -> web.Response:
    services, state = context.services, await context.services.knowledge.state()
    collections = services.settings.collections
    shown = {
        n: c for n, c in collections.items() if context.role.admin or n in context.role.collections
    }
    named, unnamed = _problems(context, state)
    return await context.page(
        "sources",
        t=texts,
        state=state,
        collections=shown,
        named=named,
        unnamed=unnamed,
        added={(e.collection, e.name) for e in services.curation.of_kind("expert")},
        suspended=services.curation.of_kind("suspended expert"),
        work=context.background[REINDEX],
        summary=commands.REINDEXED,
    )


@route("GET", "/knowledge/unreadable", experts=True)
async def unreadable(context: PageContext) -> web.Response:
    named, _ = _problems(context, await context.services.knowledge.state())
    wanted = context.optional("collection")
    problems = [p for name, some in named.items() if wanted in ("", name) for p in some]
    page = page_of(problems, context.page_number, PAGE_SIZE)
    return await context.page("unreadable", t=texts, page=page)


def _problems(
    context: PageContext, state: IndexState
) -> tuple[dict[str, list[Problem]], dict[str, int]]:
    """By collection: those that may be named, and the number of the others.

    A problem names its document, so it is shown only where every employee may read them all. A
    held document came from a restricted collection, with its name.
    """
    nameable = context.writable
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


@route("POST", "/knowledge/reindex")
async def reindex(context: PageContext) -> web.Response:
    work = context.background[REINDEX]
    work.start(partial(reindex_everywhere, context.services, partial(advance, work)))
    return context.back()


@route("POST", "/knowledge/experts/add")
async def add_expert(context: PageContext) -> web.Response:
    services, collection = context.services, _open_collection(context)
    try:
        name = TypeAdapter(Who).validate_python(context.required("person", 200))
    except ValidationError:
        raise Refusal(texts.NO_SUCH_PERSON) from None
    people = (await services.people.roster([name])).people
    if not people or any(person.profile.outsider for person in people):
        raise Refusal(texts.NO_SUCH_PERSON)
    if name not in services.settings.collections[collection].experts:
        await _keep_admins_from_private_questions(services, collection, people)
        await _change_experts(context, collection, name, on=True)
    return context.back("saved")


async def _keep_admins_from_private_questions(
    services: Services, collection: str, people: Sequence[Person]
) -> None:
    private = await services.database.read(Escalation.having, topic=collection, experts_only=True)
    for person in people if private else ():
        if await services.is_admin(person):
            raise HttpRefusal(texts.NOT_FOR_ADMINS, 403)


@route("POST", "/knowledge/experts/remove")
async def remove_expert(context: PageContext) -> web.Response:
    await _change_experts(context, _open_collection(context), context.required("person"), on=False)
    return context.back("removed")


async def _change_experts(context: PageContext, collection: str, name: str, *, on: bool) -> None:
    await curate(context, "expert", collection, name, on=on)
    for feature in context.services.features:
        await feature.settings_changed()


def _open_collection(context: PageContext) -> str:
    name = context.required("collection")
    if name not in context.writable:
        raise HttpRefusal(common.NOT_FOUND, 404)
    return name


@route("GET", "/knowledge/glossary", experts=True)
async def glossary(context: PageContext) -> web.Response:
    services = context.services
    added = [(e.name, e.meaning, e.author) for e in services.curation.of_kind("term")]
    written = [(term, meaning, "") for term, meaning in services.settings.glossary.items()]
    page = page_of(sorted([*added, *written]), context.page_number, 2 * PAGE_SIZE)
    return await context.page("glossary", t=texts, page=page)


@route("POST", "/knowledge/glossary/add", experts=True)
async def add_term(context: PageContext) -> web.Response:
    term, meaning = (
        " ".join(context.required(n, LONGEST_TERM).split()) for n in ("term", "meaning")
    )
    if not all(any(map(str.isalnum, phrase)) for phrase in (term, meaning)):
        raise Refusal(texts.TERM_NEEDS_WORDS)
    if term.lower() in map(str.lower, context.services.settings.glossary):
        raise Refusal(texts.TERM_IN_SETTINGS)
    await _change_term(context, term.lower(), meaning)
    return context.back("term added")


@route("POST", "/knowledge/glossary/remove", experts=True)
async def remove_term(context: PageContext) -> web.Response:
    await _change_term(context, context.required("term"), "")
    return context.back("removed")


async def _change_term(context: PageContext, term: str, meaning: str) -> None:
    """The glossary serves every collection, so an expert changes only their own terms."""
    authors = {entry.name: entry.author for entry in context.services.curation.of_kind("term")}
    if not context.role.admin and authors.get(term, context.person.key) != context.person.key:
        raise HttpRefusal(texts.OTHERS_TERM, 403)
    await curate(context, "term", "", term, on=bool(meaning), meaning=meaning)
