"""Steps of a search that only show in a large corpus, on made-up candidates."""

import numpy as np

from knowledge.index.records import Stored, Version, pack_keywords
from knowledge.models.base import Space, unit
from knowledge.passages.cutting import Cut
from knowledge.search.judging import judged
from knowledge.search.naming import Namesakes
from knowledge.search.query import Query
from knowledge.search.scoring import Ranked, Ranking
from knowledge.search.selection import LEADING, diversified
from knowledge.text import keywords


def passage(number, text="", source="", vector=None):
    document = Version(source or f"{number}.md", "handbook", "Title", False, "", "", "", "", "")
    terms = pack_keywords(keywords.of_passage(text))
    cut = Cut(1, "", "", text, None, None, None)
    return Stored(number, document, cut, b"", terms, vector, False)


def test_words_that_other_documents_use_too_name_no_document():
    groups, acme = (passage(0, source=name).document for name in ("user-groups.md", "acme-ltd.md"))
    namesakes = Namesakes({groups: {"user", "group"}, acme: {"acm", "ltd"}})
    assert namesakes.sureness() == {groups: 1, acme: 1}
    found = [passage(n, "A user may be in ten groups.") for n in range(5)]
    assert namesakes.sureness(found) == {groups: 0, acme: 1}


def test_behind_the_best_few_a_distinct_passage_passes_those_that_are_all_alike():
    alike, distinct = unit(np.array([[1, 0.1], [0.2, 1]]))
    ranked = [Ranked(passage(n, vector=alike), 1 - n / 100) for n in range(15)]
    ranked += [Ranked(passage(15, vector=distinct), 0.85), Ranked(passage(16), 0.5)]
    order = diversified(Ranking(ranked, 0), Space("model", 2, 0)).best_first
    assert [r.passage.id for r in order] == [*range(LEADING), 15, *range(LEADING, 15), 16]


async def test_the_other_language_is_reranked_only_if_the_askers_own_has_no_answer():
    class Reranker:
        hosted = False

        def __init__(self, own):
            self.own = own

        async def scores(self, question, texts):
            return [9 if "Paris" in text else self.own for text in texts]

    ranked = [Ranked(passage(n, "总部大楼"), 0.6 - n / 1000) for n in range(20)]
    ranking = Ranking([*ranked, Ranked(passage(20, "It is in Paris."), 0.45, foreign=True)], 0)
    for own, first in ((-5, 20), (1, 0)):
        assert (await judged(ranking, Query("总部在哪里"), Reranker(own)))[0].passage.id == first
