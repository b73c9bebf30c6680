"""What an approver chooses among, row by row and sentence by sentence, and what that releases."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from bot.desk.services import Services
from bot.store.requests import Choice, Request
from knowledge.passages.cutting import PATH_SEPARATOR, size_of
from knowledge.passages.statements import best_matches, joined, statements_in
from knowledge.results import Passage
from knowledge.search.relevance import ASKED_FOR, relevant

LARGEST_TABLE = 12_000
"""Bytes, which is about what a card holds."""


async def search_choices(
    services: Services, collection: str, query: str, left_out: Sequence[str]
) -> list[Choice]:
    """All that the search finds, with what bears on the query ticked."""
    found = relevant(await services.knowledge.search(query, [collection]), ASKED_FOR)
    passages = await _with_whole_tables(services, found)
    choices = without(_choices_in(passages, ticked=True), left_out)
    rivals = [choice for choice in choices if choice.ticked]
    best = await asyncio.to_thread(_by_words, query, rivals)
    # The embedding model may be a hosted one, which must never see a quote-only collection.
    if rivals and not services.settings.collections[collection].quote_only:
        best |= await _by_meaning(services, query, rivals, best)
    ticked = [rivals[index] for index in best] or rivals[:1]
    return [replace(choice, ticked=choice in ticked) for choice in choices]


def choices_of(request: Request) -> Sequence[Choice]:
    """A request that is older than its table's `choices` has only its passages."""
    return request.choices or _choices_in(request.passages or (), ticked=True)


def without(choices: Iterable[Choice], left_out: Sequence[str]) -> list[Choice]:
    """Unticks that wording wherever it stands."""
    return [
        replace(choice, ticked=False) if any(repeats(choice, text) for text in left_out) else choice
        for choice in choices
    ]


def repeats(choice: Choice, wording: str) -> bool:
    """A search may cut a sentence elsewhere. A row is always cut alike, and may hold another."""
    own = choice.statement.wording
    return own == wording if choice.statement.header else wording in own or own in wording


def released_by(choices: Iterable[Choice]) -> tuple[Passage, ...]:
    ticked = (choice for choice in choices if choice.ticked)
    return tuple(
        _passage_of(list(group))
        for _, group in groupby(ticked, lambda choice: (choice.passage, choice.place))
    )


def _passage_of(ticked: Sequence[Choice]) -> Passage:
    place, text = ticked[0].place, joined([(c.position, c.statement) for c in ticked])
    return replace(place, text=text, partial=place.partial or len(ticked) < ticked[0].among)


async def _with_whole_tables(services: Services, found: Sequence[Passage]) -> list[Passage]:
    """A search finds some of a table's rows, and the approver may want any of them."""
    passages: list[Passage] = []
    for hit in found:
        if hit.describes or any(statement.header for statement in statements_in(hit.text)):
            document = await services.knowledge.document(hit.source, [hit.collection])
            sections = [section for section in document if section.block == hit.block]
            hit = next((s for s in sections if size_of(s.text) <= LARGEST_TABLE), hit)
        passages += [hit] * (not hit.describes and hit not in passages)
    return passages


def _choices_in(passages: Sequence[Passage], ticked: bool) -> list[Choice]:
    choices = []
    for number, passage in enumerate(passages):
        statements = list(statements_in(passage.text))
        # The caption shows these already.
        headings = {passage.title, *passage.section.split(PATH_SEPARATOR)}
        body = [s for s in statements if s.wording and s.text.strip() not in headings]
        place = replace(passage, text="")
        offered = body or statements
        choices += [
            Choice(number, place, at, len(offered), s, ticked) for at, s in enumerate(offered)
        ]
    return list({(c.place.source, c.statement, c.position): c for c in choices}.values())


def _by_words(query: str, choices: Sequence[Choice]) -> set[int]:
    matches = set()
    for source in {choice.place.source for choice in choices}:
        indexes = [index for index, choice in enumerate(choices) if choice.place.source == source]
        statements = [(choices[index].place, choices[index].statement) for index in indexes]
        matches |= {indexes[match] for match in best_matches(query, statements)}
    return matches


async def _by_meaning(
    services: Services, query: str, choices: Sequence[Choice], by_words: set[int]
) -> set[int]:
    """For other wording, or the other language.

    Once words have matched, it adds only a sentence of the best passage. Rows look too alike.
    """
    rivals = [
        index
        for index, choice in enumerate(choices)
        if not by_words or (choice.passage == choices[0].passage and not choice.statement.header)
    ]
    if by_words.issuperset(rivals):
        return set()
    texts = [query, *(choices[index].statement.alone for index in rivals)]
    question, *statements = np.array(await services.knowledge.embed(texts))
    return {rivals[int((np.array(statements) @ question).argmax())]}
