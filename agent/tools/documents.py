"""The model's two ways from a passage to the rest of its document."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from langchain.tools import ToolRuntime, tool

from agent.answering.evidence import ATTACHMENT, WEB
from agent.markdown.links import urls_in
from agent.masking.masker import Masker
from agent.tools.rule import ToolRule
from agent.tools.search import show
from agent.tools.sections import reading_of
from agent.turn import Turn
from config.settings import Settings
from config.texts.agent import QUERYING, READING
from knowledge.passages.statements import has_table, without_repeats
from knowledge.results import Passage
from knowledge.tables.sql import BadQuery, select
from knowledge.worker_process import WorkerDied, WorkerProcess

READ_DOCUMENT, QUERY_TABLE = DOCUMENT_TOOLS = "read_document", "query_table"
MOST_READS = 4
QUERY_SECONDS = 20
QUERY_MEGABYTES = 1000
QUERIES_AT_ONCE = 2


class Unavailable(Exception):
    """The message is for the model."""


@dataclass(frozen=True)
class Document:
    """As much of one as this turn may see."""

    passage: Passage
    sections: Sequence[Passage]
    limit: str = ""
    """Why that may not be all of it."""
    released: bool = False


async def document_of(number: int, turn: Turn) -> Document:
    passages = turn.evidence.passages
    if not 1 <= number <= len(passages):
        raise Unavailable(f"There is no such passage. Give a number from 1 to {len(passages)}.")
    document = await _within_reach(passages[number - 1], turn)
    if not (document.sections and await turn.host.may_still_show(turn)):
        raise Unavailable("This document is no longer available.")
    passage = document.passage
    if passage.collection != ATTACHMENT and not turn.clearance.is_for_everyone(passage):
        await turn.host.reading([passage])
    return document


async def _within_reach(passage: Passage, turn: Turn) -> Document:
    """The turn's label has the passage's collection or document already, and no other is read."""

    def own(passages: Sequence[Passage]) -> list[Passage]:
        return [p for p in passages if (p.collection, p.source) == (collection, passage.source)]

    if (collection := passage.collection) == WEB:
        raise Unavailable("No more of a web page can be read.")
    if collection == ATTACHMENT:
        cut = any(p.partial for p in own(turn.files))
        limit = "The file was too long, so only its beginning is here. Tell the person that."
        return Document(passage, own(turn.files), limit if cut else "")
    if collection in turn.clearance.searchable:
        reader = turn.clearance.reader if passage.limited else None
        sections = await turn.knowledge.document(passage.source, [collection], reader)
        return Document(passage, [replace(p, superseded=passage.superseded) for p in sections])
    released = without_repeats(own([*turn.released, *turn.evidence.just_released]))
    limit = "This is only what an approver released, and may be a small part. Tell the person that."
    return Document(passage, sorted(released, key=lambda p: p.block), limit, released=True)


def document_rules(settings: Settings) -> list[ToolRule]:
    room, masker = settings.tools.result_characters, Masker(settings.middleware.masking)
    querying = asyncio.Semaphore(QUERIES_AT_ONCE)

    def masked(passages: Sequence[Passage]) -> list[Passage]:
        return [replace(p, text=masker.mask_documents(p.text)) for p in passages]

    @tool
    async def read_document(passage: int, runtime: ToolRuntime[Any], section: str = "") -> str:
        """Read the whole document of the passage with this number, or one section of it."""
        turn: Turn = runtime.context
        try:
            document = await document_of(passage, turn)
        except Unavailable as error:
            return str(error)
        passages, left_out = await asyncio.to_thread(
            reading_of, document.sections, document.passage, section, room
        )
        shown = turn.evidence.add(passages, released=document.released) if passages else ""
        remarks = (
            [document.limit, left_out] if document.limit or left_out else ["That is all of it."]
        )
        return show(shown, runtime, remarks)

    @tool
    async def query_table(passage: int, sql: str, runtime: ToolRuntime[Any]) -> str:
        """Run one SQLite SELECT on all rows of the table in the passage with this number.
        Write FROM t. Its headers are the "column names", and dates are ISO text."""
        turn: Turn = runtime.context
        try:
            document = await document_of(passage, turn)
            # Beforehand, since a query could cut a card number into pieces that nothing detects.
            near, *sections = await asyncio.to_thread(
                masked, [document.passage, *document.sections]
            )
            async with querying, WorkerProcess(QUERY_SECONDS, QUERY_MEGABYTES) as worker:
                table, remarks = await worker.call(select, sql, near, sections, room)
        except (Unavailable, BadQuery) as error:
            return show("", runtime, [str(error)])
        except WorkerDied as error:
            return f"The query was stopped, since {error}. Write a simpler one."
        # A query can put any URL together.
        turn.evidence.urls |= await asyncio.to_thread(_urls_from, sections, table)
        result = replace(document.passage, text=table, partial=False, describes=False)
        shown = turn.evidence.number(result)
        turn.evidence.computed.add(turn.evidence.number_of(result))
        return show(shown, runtime, [*remarks, document.limit])

    return [
        ToolRule(read_document, READING, available=_may_read),
        ToolRule(query_table, QUERYING, available=_may_query),
    ]


def shows_a_table(passage: Passage) -> bool:
    return passage.describes or has_table(passage.text)


def _may_query(turn: Turn) -> bool:
    return any(map(shows_a_table, _ours(turn)))


def _may_read(turn: Turn) -> bool:
    reads = sum(step.name == READ_DOCUMENT for step in turn.state.trace.steps)
    return reads < MOST_READS and bool(_ours(turn))


def _ours(turn: Turn) -> list[Passage]:
    passages = () if turn.clearance.outsider else turn.evidence.passages
    return [passage for passage in passages if passage.collection != WEB]


def _urls_from(sections: Sequence[Passage], result: str) -> set[str]:
    urls = urls_in(result)
    return urls and urls & {url for section in sections for url in urls_in(section.text)}
