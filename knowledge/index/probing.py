"""Turns probes into the cheapest queries that answer them. It blocks."""

from collections.abc import Sequence
from dataclasses import replace

from knowledge.index.records import Probe
from knowledge.index.store import NOTHING, KeywordQuery, Scope, Scores, Store


def look_up(store: Store, probes: Sequence[Probe], whole: Scope) -> list[tuple[list[int], Scores]]:
    """For each: the passages that it asks for, and the keyword scores of these and some more."""
    scopes = [replace(whole, only_versions=tuple(probe.versions)) for probe in probes]
    # More than are needed, to score what is found by meaning too.
    queries = {
        at: KeywordQuery(probe.keywords, scopes[at], probe.by_keywords + 4 * probe.by_meaning)
        for at, probe in enumerate(probes)
        if probe.keywords
    }
    scores = {at: _sample(store, query) for at, query in queries.items() if probes[at].rough}
    if scored := {at: query for at, query in queries.items() if at not in scores}:
        scores |= zip(scored, store.by_keywords(list(scored.values()), whole), strict=True)
    found = []
    for at, probe in enumerate(probes):
        ids = set(list(scores.setdefault(at, {}))[: probe.by_keywords])
        if probe.vector is not None:
            ids.update(store.by_meaning(probe.vector.tolist(), scopes[at], probe.by_meaning))
        found.append((sorted(ids), scores[at]))
    return found


def _sample(store: Store, query: KeywordQuery) -> Scores:
    """Counts IDF only where it would decide which passages are taken."""
    (keyword, *others), scope, limit = query
    if limit == 1 and not others:
        found = store.any_with(keyword, scope.public)
        return found if found or scope.public == scope else store.any_with(keyword, scope)
    [found] = store.by_keywords([query], NOTHING)
    return store.by_keywords([query], scope.public)[0] if others and len(found) == limit else found
