"""The store on a Qdrant server, laid out as LangChain's `QdrantVectorStore` expects."""

import contextlib
import re
from collections.abc import Collection, Iterator, Sequence

from langchain_qdrant import QdrantVectorStore
from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ApiException

from config.errors import SetupError
from knowledge.damage import Damaged
from knowledge.index.store import NOTHING, Compartment, KeywordQuery, Point, Scope, Scores, labels
from knowledge.text.keywords import Keywords

COLLECTION = "metadata.collection"
READERS = "metadata.readers"
VERSION = "metadata.version"
TIMEOUT = 20
OLDEST = (1, 19)
"""The first that limits IDF to a filter."""


class ServerStore:
    def __init__(self, url: str, api_key: str | None, name: str) -> None:
        self._name = name
        # Without port=None, an address with no port would get Qdrant's own and not the scheme's.
        self._client = QdrantClient(
            url, port=None, api_key=api_key, timeout=TIMEOUT, check_compatibility=False
        )
        self._langchain = QdrantVectorStore(
            self._client,
            name,
            vector_name="meaning",
            distance=models.Distance.DOT,
            validate_embeddings=False,
            validate_collection_config=False,
        )

    def reset(self, dimensions: int) -> None:
        with _explained():
            self._check_version()
            self.drop()
            self._client.create_collection(
                self._name,
                {"meaning": models.VectorParams(size=dimensions, distance=models.Distance.DOT)},
                {"keywords": models.SparseVectorParams(modifier=models.Modifier.IDF)},
            )
            schemas = models.PayloadSchemaType
            self._client.create_payload_index(self._name, COLLECTION, schemas.KEYWORD)
            for key in (VERSION, READERS):
                self._client.create_payload_index(self._name, key, schemas.INTEGER)

    def drop(self) -> None:
        with _explained():
            if self._client.collection_exists(self._name):
                self._client.delete_collection(self._name)

    def intact(self) -> bool:
        with _explained():
            self._check_version()
            return self._client.collection_exists(self._name)

    def check(self, *, thorough: bool) -> None:
        with _explained():
            if not self._client.collection_exists(self._name):
                raise Damaged(f"Qdrant has lost the collection {self._name}")

    def count(self, versions: Collection[int] | None = None) -> int:
        only = None if versions is None else models.Filter(must=[_among(VERSION, versions)])
        with _explained():
            return self._client.count(self._name, only).count

    def add(self, points: Sequence[Point]) -> None:
        with _explained():
            self._client.upsert(self._name, list(map(_point, points)))

    def set_vectors(self, vectors: dict[int, list[float]]) -> None:
        points = [models.PointVectors(id=id, vector={"meaning": v}) for id, v in vectors.items()]
        with _explained():
            self._client.update_vectors(self._name, points)

    def set_compartment(self, ids: Sequence[int], compartment: Compartment) -> None:
        with _explained():
            self._client.set_payload(self._name, labels(compartment), [*ids], key="metadata")

    def remove(self, ids: Sequence[int]) -> None:
        with _explained():
            self._client.delete(self._name, models.PointIdsList(points=[*ids]))

    def by_meaning(self, vector: list[float], scope: Scope, limit: int) -> Scores:
        with _explained():
            hits = self._langchain.similarity_search_with_score_by_vector(
                vector, limit, _filter(scope)
            )
        return {document.metadata["_id"]: score for document, score in hits}

    def by_keywords(self, queries: Sequence[KeywordQuery], corpus: Scope) -> list[Scores]:
        return [self._matching(*query, corpus) for query in queries]

    def any_with(self, keyword: int, scope: Scope) -> Scores:
        return self._matching({keyword: 1}, scope, 1, NOTHING)

    def _matching(self, keywords: Keywords, scope: Scope, limit: int, corpus: Scope) -> Scores:
        idf = models.IdfCorpusParams(corpus=_filter(corpus))
        with _explained():
            hits = self._client.query_points(
                self._name,
                _sparse(keywords),
                using="keywords",
                query_filter=_filter(scope),
                search_params=models.SearchParams(idf=idf),
                limit=limit,
                with_payload=False,
            )
        return {int(hit.id): hit.score for hit in hits.points}

    def close(self) -> None:
        self._client.close()

    def _check_version(self) -> None:
        version = self._client.info().version
        if tuple(map(int, re.findall(r"\d+", version))) < OLDEST:
            raise SetupError(
                f"qdrant: version {version} cannot keep restricted documents out of keyword "
                f"scores. Upgrade the server to {OLDEST[0]}.{OLDEST[1]} or later."
            )


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ApiException as error:
        status = getattr(error, "status_code", None)
        cause = f"answered with HTTP {status}" if status else "cannot be reached"
        raise SetupError(
            f"qdrant: the server {cause}. Check that it runs, its address and QDRANT_API_KEY."
        ) from None


def _point(point: Point) -> models.PointStruct:
    vectors: dict[str, models.Vector] = {"keywords": _sparse(point.keywords)}
    if point.vector:
        vectors["meaning"] = point.vector
    metadata = {**labels(point.compartment), "version": point.version, "source": point.source}
    payload = {QdrantVectorStore.CONTENT_KEY: point.text, QdrantVectorStore.METADATA_KEY: metadata}
    return models.PointStruct(id=point.id, vector=vectors, payload=payload)


def _sparse(keywords: Keywords) -> models.SparseVector:
    return models.SparseVector(indices=list(keywords), values=list(keywords.values()))


def _filter(scope: Scope) -> models.Filter:
    hidden = scope.hidden_versions
    places: dict[str, Collection[str] | Collection[int]]
    places = {COLLECTION: scope.collections, READERS: scope.numbers}
    return models.Filter(
        should=[_among(key, values) for key, values in places.items() if values],
        must=[_among(VERSION, scope.only_versions)] if scope.only_versions else None,
        must_not=[_among(VERSION, hidden)] if hidden else None,
    )


def _among(key: str, values: Collection[str] | Collection[int]) -> models.FieldCondition:
    return models.FieldCondition(key=key, match=models.MatchAny(any=list(values)))
