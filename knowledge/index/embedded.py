"""The store on Qdrant Edge, inside this process.

Edge holds the GIL, so every call here but `optimize` is short. It keeps no log, and is flushed and
sealed when it is closed or thoroughly checked. After a crash without a seal it counts as lost, and
the index makes it again. Edge does not notice damage to its files, so the seal is their checksum.
"""

import contextlib
import shutil
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import qdrant_edge as edge
from qdrant_edge import UpdateOperation

from knowledge.damage import Damaged
from knowledge.index.shard_files import SEAL, checksum_of, write_out
from knowledge.index.store import NOTHING, Compartment, KeywordQuery, Point, Scope, Scores, labels
from knowledge.text.keywords import Keywords

FEW = 8
SAMPLE = 150
SEGMENT = 250_000
"""The most points in a segment, which bounds the time and memory that building one takes."""
SCANNED = 50_000
"""Where a search may see fewer points of a segment, it scans them: a graph would miss too many."""
BY_GRAPH = edge.SearchParams(hnsw_ef=256, acorn=edge.AcornSearchParams(enable=True))


class EmbeddedStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._seal = folder / SEAL
        self._shard: edge.EdgeShard | None = None
        self._checksum: int | None = None
        """Of the files, if nothing has been written since it was taken."""
        self._damaged = False
        with contextlib.suppress(OSError, ValueError, Damaged):  # then it will be made anew
            self._checksum = int(self._seal.read_text().rpartition(" ")[2])
            self.check(thorough=True)
            with self._watched():
                self._shard = edge.EdgeShard.load(str(folder), _config())
            self._put_seal()  # Loading rewrites some files.
        self._sealed = self._shard is not None

    def reset(self, dimensions: int) -> None:
        self.discard()
        self._unseal()
        self._damaged = False
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        self._shard = edge.EdgeShard.create(str(self._folder), _config(dimensions))
        self._update(
            UpdateOperation.create_field_index("collection", edge.PayloadSchemaType.Keyword)
        )
        numbers = edge.IntegerIndexParams(lookup=True, range=False)
        for key in ("version", "readers"):
            self._update(UpdateOperation.create_field_index(key, numbers))

    def intact(self) -> bool:
        return self._shard is not None

    def check(self, *, thorough: bool) -> None:
        if thorough and not self._damaged:
            with self._watched():
                if self._shard and self._checksum is None:
                    write_out(self._folder)
                    self._shard.flush()
                    with contextlib.suppress(OSError):  # A full disk is no damage.
                        self._put_seal()
                elif self._checksum is not None:
                    self._damaged = self._checksum != checksum_of(self._folder)
        if self._damaged:
            raise Damaged(f"{self._folder} is damaged")

    def count(self, versions: Collection[int] | None = None) -> int:
        assert self._shard
        only = None if versions is None else edge.Filter(must=[_of(versions)])
        with self._watched():
            return self._shard.count(edge.CountRequest(filter=only))

    def add(self, points: Sequence[Point]) -> None:
        self._update(UpdateOperation.upsert_points(list(map(_point, points))))

    def set_vectors(self, vectors: dict[int, list[float]]) -> None:
        points = [edge.PointVectors(id, {"meaning": vector}) for id, vector in vectors.items()]
        self._update(UpdateOperation.update_vectors(points))

    def set_compartment(self, ids: Sequence[int], compartment: Compartment) -> None:
        self._update(UpdateOperation.set_payload(list(ids), labels(compartment)))

    def remove(self, ids: Sequence[int]) -> None:
        self._update(UpdateOperation.delete_points(list(ids)))

    def by_meaning(self, vector: list[float], scope: Scope, limit: int) -> Scores:
        query, within = edge.Query.Nearest(vector, "meaning"), _filter(scope)
        return self._query(edge.QueryRequest(limit, query=query, filter=within, params=BY_GRAPH))[0]

    def by_keywords(self, queries: Sequence[KeywordQuery], corpus: Scope) -> list[Scores]:
        """Edge goes through the corpus once for all of them."""
        return self._query(*(_matching(k, _filter(scope), n, corpus) for k, scope, n in queries))

    def any_with(self, keyword: int, scope: Scope) -> Scores:
        """Edge filters every point that has the keyword, so a common one is sought in a sample."""

        def first(within: edge.Filter) -> Scores:
            return self._query(_matching({keyword: 1}, within, 1, NOTHING))[0]

        return first(edge.Filter(must=[self._sample, _filter(scope)])) or first(_filter(scope))

    @cached_property
    def _sample(self) -> edge.HasIdCondition:
        assert self._shard
        with self._watched():
            points, _ = self._shard.scroll(edge.ScrollRequest(limit=SAMPLE, with_payload=False))
        return edge.HasIdCondition({point.id for point in points})

    def optimize(self) -> None:
        """Packs the points into segments that are read from the disk, each with a graph."""
        assert self._shard
        with self._watched():
            self._shard.optimize()

    def discard(self) -> None:
        """Close it without a seal."""
        shard, self._shard = self._shard, None
        if shard:
            self._unseal()
            with contextlib.suppress(Damaged), self._watched():
                write_out(self._folder)
                shard.close()

    def close(self) -> None:
        with contextlib.suppress(Damaged):  # then it is left without a seal
            if self._shard and not self._sealed:
                self.check(thorough=True)
        shard, self._shard = self._shard, None
        if shard:
            with contextlib.suppress(Damaged), self._watched():
                shard.flush()
                shard.close()
            if self._damaged:
                self._unseal()
            elif not self._sealed:
                self._put_seal()

    def _query(self, *requests: edge.QueryRequest) -> list[Scores]:
        assert self._shard
        with self._watched():
            found = self._shard.query_batch(edge.QueryBatchRequest(list(requests)))
        return [{int(hit.id): hit.score for hit in hits} for hits in found]

    def _update(self, operation: UpdateOperation) -> None:
        assert self._shard
        if self._checksum is not None:
            self.check(thorough=True)  # or the next checksum would cover the damage up
            self._unseal()
        with self._watched():
            self._shard.update(operation)

    def _put_seal(self) -> None:
        self._checksum = checksum_of(self._folder)
        self._seal.write_text(str(self._checksum))

    def _unseal(self) -> None:
        self._seal.unlink(missing_ok=True)
        self._sealed, self._checksum = False, None

    @contextlib.contextmanager
    def _watched(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # A panic in Rust is no Exception.
            self._damaged = True
            raise Damaged(f"{self._folder} is damaged ({type(error).__name__})") from error


def _config(dimensions: int = 0) -> edge.EdgeConfig:
    """Without `dimensions`, it is for a shard that exists, and keeps the rest as it is."""
    on_disk, types = edge.Memory.Cold, edge.VectorStorageDatatype
    # A byte a number halves the time of a search. Ranking uses the ledger's exact vectors.
    meaning = edge.EdgeVectorParams(
        dimensions, edge.Distance.Dot, datatype=types.Turbo8, memory=on_disk
    )
    keywords = edge.EdgeSparseVectorParams(
        modifier=edge.Modifier.Idf, datatype=types.Float16, memory=on_disk
    )
    # Edge measures a segment in kilobytes of vectors.
    scanned, largest = (points * dimensions // 1024 for points in (SCANNED, SEGMENT))
    graph = edge.HnswIndexConfig(16, 100, scanned, max_indexing_threads=1, payload_m=0)
    packing = edge.EdgeOptimizersConfig(
        default_segment_number=2, max_segment_size=largest, indexing_threshold=1
    )
    return edge.EdgeConfig(
        vectors={"meaning": meaning} if dimensions else None,
        sparse_vectors={"keywords": keywords},
        hnsw_config=graph if dimensions else None,
        optimizers=packing if dimensions else None,
        max_search_threads=1,  # Queries come one at a time, and find that thread's caches warm.
        wal_enabled=False,
    )


def _point(point: Point) -> edge.Point:
    vectors: dict[str, list[float] | edge.SparseVector | list[list[float]]]
    vectors = {"keywords": _sparse(point.keywords)}
    if point.vector:
        vectors["meaning"] = point.vector
    return edge.Point(point.id, vectors, {**labels(point.compartment), "version": point.version})


def _sparse(keywords: Keywords) -> edge.SparseVector:
    return edge.SparseVector(list(keywords), list(keywords.values()))


def _matching(
    keywords: Keywords, within: edge.Filter, limit: int, corpus: Scope
) -> edge.QueryRequest:
    query = edge.Query.Nearest(_sparse(keywords), "keywords")
    params = edge.SearchParams(idf=edge.IdfParams(_filter(corpus)))
    return edge.QueryRequest(limit, query=query, filter=within, params=params)


@lru_cache(maxsize=8)  # A search makes several queries.
def _filter(scope: Scope) -> edge.Filter:
    hidden = [_of(scope.hidden_versions)] if scope.hidden_versions else []
    only = [_of(scope.only_versions)] if scope.only_versions else []
    # Edge walks the points of a single value three times as fast as those of a list.
    places = [edge.FieldCondition("collection", edge.MatchValue(c)) for c in scope.collections]
    if len(scope.numbers) <= FEW:
        places += (edge.FieldCondition("readers", edge.MatchValue(n)) for n in scope.numbers)
        return edge.Filter(must=[*only], should=[*places], must_not=[*hidden])
    # "Not in none of them" admits the same. Edge then walks all points in order, which is faster.
    places.append(edge.FieldCondition("readers", edge.MatchAny(list(scope.numbers))))
    return edge.Filter(must=[*only], must_not=[edge.Filter(must_not=[*places]), *hidden])


def _of(versions: Collection[int]) -> edge.FieldCondition:
    return edge.FieldCondition("version", edge.MatchAny(list(versions)))
