"""One search, from the question to the findings."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from knowledge.curation import UNCURATED, Curation
from knowledge.index.index import Index
from knowledge.index.records import Version
from knowledge.passages.cutting import Cut
from knowledge.permissions.rights import ANY_EMPLOYEE, Rights
from knowledge.results import Findings, Passage
from knowledge.search.freshness import current_first
from knowledge.search.gathering import gather
from knowledge.search.judging import estimated, judged
from knowledge.search.query import Query
from knowledge.search.ranking import Ranked, Ranking, rank
from knowledge.search.selection import distinct, diversified, within
from knowledge.search.view import View
from knowledge.search.wording import reworded
from knowledge.setup import Setup


@dataclass(frozen=True)
class Wanted:
    """What a search is asked for."""

    query: Query
    collections: frozenset[str]
    limit: int | None
    judge: bool
    rights: Rights = ANY_EMPLOYEE
    curation: Curation = UNCURATED


async def search(index: Index, setup: Setup, wanted: Wanted) -> Findings:
    settings, models, query = setup.workspace.settings, setup.models, wanted.query
    curation, glossary = wanted.curation, dict(wanted.curation.glossary) | settings.glossary
    rights = replace(wanted.rights, vetoed=wanted.rights.vetoed | curation.excluded)
    view = View(index, setup, wanted.collections, rights)
    if not (view.space and view.collections and query.question):
        return Findings(found=False)
    space, embedder = view.space, await models.embedder_of(view.space)
    vocabulary = await models.vocabulary()
    query = replace(query, question=await reworded(query.question, view, glossary, vocabulary))
    gathered = await gather(query, view, embedder, wanted.limit or 0)
    if not gathered.passages:
        return Findings(found=False)

    def ranking() -> Ranking:
        return diversified(rank(gathered, space, vocabulary))

    def chosen(ranked: Sequence[Ranked]) -> tuple[Passage, ...]:
        is_saved, is_chat = setup.is_saved_answer, setup.catalog.is_chat
        ordered = distinct(current_first(ranked, space, is_saved, is_chat, curation.outdated))
        best = list(islice(ordered, wanted.limit or settings.retrieval.passage_count))
        if wanted.limit is None:
            best = within(settings.retrieval.search_bytes, best)
        return tuple(_found(setup, one) for one in best)

    if wanted.judge:
        reranker = models.local_reranker if view.collections & setup.quote_only else models.reranker
        ranked = await judged(await asyncio.to_thread(ranking), query, reranker)
        passages = await asyncio.to_thread(chosen, ranked)
    else:
        passages = await asyncio.to_thread(lambda: chosen(estimated(ranking(), query)))
    return Findings(passages[0].score >= settings.retrieval.min_relevance, passages, query.question)


async def whole_document(
    index: Index, setup: Setup, source: str, collections: Collection[str], rights: Rights
) -> list[Passage]:
    stored = await View(index, setup, collections, rights).document(source)

    def sections() -> list[Passage]:
        cuts = (passage.cut for passage in stored if not passage.cut.describes)
        blocks = [list(block) for _, block in groupby(cuts, lambda cut: cut.block)]
        joined = (block[0]._replace(text="".join(cut.text for cut in block)) for block in blocks)
        return [_passage(setup, stored[0].document, cut, len(blocks) > 1) for cut in joined]

    return await asyncio.to_thread(sections)


def _found(setup: Setup, ranked: Ranked) -> Passage:
    stored = ranked.passage
    passage = _passage(setup, stored.document, stored.cut, stored.partial)
    return replace(passage, score=round(ranked.score, 4), superseded=ranked.superseded)


def _passage(setup: Setup, document: Version, cut: Cut, partial: bool) -> Passage:
    return Passage(
        document.collection,
        document.source,
        document.title,
        cut.shown,
        section=cut.section_under(document.title),
        page=cut.page,
        sheet=cut.sheet,
        slide=cut.slide,
        link=setup.catalog.link(document.source, document.collection),
        date=document.date,
        is_chat=setup.catalog.is_chat(document.source),
        partial=partial,
        block=cut.block,
        describes=bool(cut.describes),
        limited=document.limited,
    )
