"""Steps of a search that only show in a large corpus, on made-up candidates."""

from dataclasses import replace

import numpy as np

from knowledge.index.records import Stored, Version, pack_keywords
from knowledge.models import Models
from knowledge.models.base import Space
from knowledge.passages.cutting import Cut
from knowledge.search.gathering import Gathered, SearchedText
from knowledge.search.judging import judged
from knowledge.search.naming import Namesakes
from knowledge.search.query import Query
from knowledge.search.ranking import Ranked, Ranking, rank
from knowledge.search.selection import FEWEST, within
from knowledge.text import keywords
from tests.knowledge.company import Company


def passage(number, text="", source=""):
    document = Version(source or f"{number}.md", "handbook", "Title", False, "", "", "", "", "")
    terms = pack_keywords(keywords.of_passage(text))
    cut = Cut(1, "", "", text, None, None, None)
    return Stored(number, document, cut, b"", terms, None, 1)


def test_words_that_other_documents_use_too_name_no_document():
    groups, acme = (passage(0, source=name).document for name in ("user-groups.md", "acme-ltd.md"))
    namesakes = Namesakes({groups: {"user", "group"}, acme: {"acm", "ltd"}})
    assert namesakes.sureness() == {groups: 1, acme: 1}
    found = [passage(n, "A user may be in ten groups.") for n in range(5)]
    assert namesakes.sureness(found) == {groups: 0, acme: 1}


def test_the_room_goes_to_what_is_likeliest_for_its_size():
    def taken(room, chances, sizes):
        ranked = [
            Ranked(passage(n, "a" * size), chance)
            for n, (chance, size) in enumerate(zip(chances, sizes, strict=True))
        ]
        return [r.passage.id for r in within(room, ranked)]

    few = list(range(FEWEST))
    assert taken(9000, [0.9, *[0.1] * 19], [300] * 20) == few
    assert taken(9000, [0.1] * 20, [300] * 20) == list(range(20))
    sizes = [*[10] * FEWEST, 900, 300, 300]
    assert taken(1600, [0.1] * len(sizes), sizes) == [*few, FEWEST + 1, FEWEST + 2]
    assert taken(100, [0.1, 0.1], [900, 900]) == [0]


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


def test_the_other_language_is_not_crowded_out_by_the_askers_own():
    def places(*closeness):
        texts = [*["加班工资"] * 30, *["On-call stipend"] * len(closeness)]
        cosines = [*np.linspace(0.6, 0.5, 30), *closeness]
        passages = [
            replace(passage(n, text), vector=np.array([cosine, 0]))
            for n, (text, cosine) in enumerate(zip(texts, cosines, strict=True))
        ]
        asked = SearchedText("值班有补贴吗", np.array([1, 0]), {})
        ranked = rank(Gathered(passages, asked, [], None, {}), Space("model", 2, 0), None)
        return [at for at, r in enumerate(ranked.best_first) if r.foreign]

    assert places(0.58) == [0]
    first, second, third = places(0.4, 0.39, 0.38)
    assert first < FEWEST
    assert second < 15
    assert third == 32


async def ranked_for(question, passages, company):
    """With no vectors and no keyword scores, so that only the rest decides."""
    vocabulary = await Models(company.workspace()).vocabulary()
    gathered = Gathered(passages, SearchedText(question, None, {}), [], None, {})
    return [r.passage.id for r in rank(gathered, Space("model", 2, 0), vocabulary).best_first]


async def test_a_word_is_matched_by_one_that_is_like_it_in_either_language(tmp_path):
    texts = [
        "Lunch is free.",
        "Bicycles are lent.",
        "Nursery fees are paid.",
        "Wages come monthly.",
    ]
    passages = [passage(n, text) for n, text in enumerate(texts)]
    for question, first in (("daycare?", 2), ("salary", 3), ("工资", 3), ("bike", 1)):
        assert (await ranked_for(question, passages, Company(tmp_path)))[0] == first


async def test_of_equal_passages_that_of_the_shorter_document_is_likelier(tmp_path):
    text = "Every employee may borrow a bicycle from the reception for up to a week."
    passages = [replace(passage(n, text), document_length=m) for n, m in enumerate((400, 12, 2))]
    assert await ranked_for("bicycle", passages, Company(tmp_path)) == [2, 1, 0]
