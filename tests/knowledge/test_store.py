"""The same tests for both stores. Set QDRANT_URL to run them on a real server too."""

import os
import uuid

import pytest
from qdrant_client import QdrantClient

from knowledge.index.embedded import SAMPLE, EmbeddedStore
from knowledge.index.server import ServerStore
from knowledge.index.store import NOTHING, KeywordQuery, Point, Scope
from tests.knowledge.qdrant_server import qdrant_server

OPEN = Scope(("open",))
APPLE, PEAR = 11, 12


def point(id, collection="open", keywords=(APPLE,), vector=None):
    return Point(id, id // 10, collection, "a.md", "text", dict.fromkeys(keywords, 1.0), vector)


def by_keywords(store, keywords, scope, corpus=None):
    return store.by_keywords([KeywordQuery(keywords, scope, 9)], corpus or scope)[0]


@pytest.fixture(params=["embedded", "emulated server", *["server"] * ("QDRANT_URL" in os.environ)])
def store(request, tmp_path):
    name, key = f"askdesk-test-{uuid.uuid4().hex}", os.environ.get("QDRANT_API_KEY")
    with qdrant_server() as emulator:
        url = os.environ["QDRANT_URL"] if request.param == "server" else emulator.url
        embedded = request.param == "embedded"
        store = EmbeddedStore(tmp_path / "qdrant") if embedded else ServerStore(url, key, name)
        assert not store.intact()
        store.reset(2)
        yield store
        store.close()
        if request.param == "server":
            QdrantClient(url, port=None, api_key=key).delete_collection(name)


def test_finds_by_meaning_nearest_first(store):
    store.add([point(10, vector=[0, 1]), point(11, vector=[1, 0]), point(12, vector=[0.6, 0.8])])
    scores = store.by_meaning([1, 0], OPEN, 2)
    assert list(scores) == [11, 12]
    assert scores[12] == pytest.approx(0.6, abs=0.01)


def test_rare_keywords_count_for_more(store):
    store.add([point(10), point(11), point(12, keywords=[PEAR]), point(13, keywords=[])])
    scores = by_keywords(store, {APPLE: 1, PEAR: 1}, OPEN)
    assert set(scores) == {10, 11, 12}
    assert next(iter(scores)) == 12


def test_a_vector_can_come_later(store):
    store.add([point(10)])
    assert store.by_meaning([1, 0], OPEN, 9) == {}
    store.set_vectors({10: [1, 0]})
    assert list(store.by_meaning([1, 0], OPEN, 9)) == [10]
    assert list(by_keywords(store, {APPLE: 1}, OPEN)) == [10]


def test_what_is_out_of_scope_neither_shows_nor_changes_a_score(store):
    scope = Scope(("open",), hidden_versions=(3,))
    store.add([point(10, vector=[0, 1]), point(11, keywords=[PEAR])])
    before = by_keywords(store, {APPLE: 1}, scope)
    store.add([point(20, "secret", vector=[1, 0]), point(21, "secret"), point(30, vector=[1, 0])])
    assert by_keywords(store, {APPLE: 1}, scope) == before
    assert list(store.by_meaning([1, 0], scope, 9)) == [10]


@pytest.mark.parametrize("others", [2, 20])
def test_numbered_compartments_are_searched_and_counted_only_if_listed(store, others):
    mine, theirs = 2**63 - 1, 2**63 - 2
    scope = Scope(("open",), (4,), numbers=(*range(1, others), mine))
    store.add([point(10), point(11, keywords=[PEAR]), point(20, mine, vector=[0, 1])])
    before = by_keywords(store, {APPLE: 1}, scope)
    store.add([point(30, theirs, vector=[1, 0]), point(31, vector=[1, 0]), point(32, mine)])
    store.add([point(40, mine, vector=[1, 0]), point(50, "secret", vector=[1, 0])])
    store.set_compartment([31, 32], theirs)
    assert by_keywords(store, {APPLE: 1}, scope) == before
    assert set(before) == {10, 20}
    assert list(store.by_meaning([1, 0], scope, 9)) == [20]
    assert list(by_keywords(store, {APPLE: 1}, OPEN)) == [10]
    unweighed = by_keywords(store, {APPLE: 1, PEAR: 1}, scope, NOTHING)
    assert unweighed.keys() == {10, 11, 20} and len(set(unweighed.values())) == 1


def test_queries_score_together_as_they_do_alone(store):
    store.add([point(10), point(20, keywords=[APPLE, PEAR]), point(30, "secret", [PEAR])])
    one = Scope(("open",), only_versions=(1,))
    queries = [KeywordQuery({APPLE: 1}, one, 9), KeywordQuery({APPLE: 1, PEAR: 1}, OPEN, 1)]
    together = store.by_keywords(queries, OPEN)
    assert together == [store.by_keywords([query], OPEN)[0] for query in queries]
    assert list(map(list, together)) == [[10], [20]]


def test_any_point_with_a_keyword_is_found_but_only_in_scope(store):
    store.add([point(0, "secret", [PEAR, 13]), *map(point, range(1, SAMPLE + 9))])
    store.add([point(9999, keywords=[PEAR])])
    assert len(store.any_with(APPLE, OPEN)) == 1
    assert list(store.any_with(PEAR, OPEN)) == [9999]
    assert not store.any_with(13, OPEN)
    assert not store.any_with(13, Scope(("open",), numbers=tuple(range(1, 20))))


def test_moves_counts_and_removes(store):
    store.add([point(10), point(11), point(20)])
    store.set_compartment([10, 11], "secret")
    assert list(by_keywords(store, {APPLE: 1}, OPEN)) == [20]
    store.remove([11, 99])
    assert (store.count(), store.count([1]), store.count([])) == (2, 1, 0)
    store.reset(3)
    assert store.intact()
    assert store.count() == 0
