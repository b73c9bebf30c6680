"""Turns a probe into the cheapest queries that answer it. It blocks."""

from dataclasses import replace

from knowledge.index.records import Probe
from knowledge.index.store import NOTHING, Scope, Scores, Store


def look_up(store: Store, probe: Probe, whole: Scope) -> tuple[list[int], Scores]:
    """The passages that are asked for, and the keyword scores of these and some more."""
    scope = replace(whole, only_versions=tuple(probe.versions))
    near: Scores = {}
    scores: Scores = {}
    if probe.vector is not None:
        near = store.by_meaning(probe.vector.tolist(), scope, probe.by_meaning)
    if probe.keywords and probe.rough:
        scores = _sample(store, probe, scope)
    elif probe.keywords:
        # More than are needed, to score what was found by meaning too.
        wanted = probe.by_keywords + 4 * probe.by_meaning
        scores = store.by_keywords(probe.keywords, scope, wanted, whole)
    return sorted({*near, *list(scores)[: probe.by_keywords]}), scores


def _sample(store: Store, probe: Probe, scope: Scope) -> Scores:
    """Counts IDF only where it would decide which passages are taken."""
    keywords, wanted, public = probe.keywords, probe.by_keywords, scope.public
    if len(keywords) == 1:
        found = store.by_keywords(keywords, public, wanted, NOTHING)
        enough = len(found) == wanted or public == scope
        return found if enough else store.by_keywords(keywords, scope, wanted, NOTHING)
    found = store.by_keywords(keywords, scope, wanted, NOTHING)
    return found if len(found) < wanted else store.by_keywords(keywords, scope, wanted, public)
