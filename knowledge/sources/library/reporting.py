"""What an admin is told about a library's sources."""

from collections.abc import Iterator, Mapping, Sequence, Set

from knowledge.clients.errors import ServiceError, as_service_errors
from knowledge.permissions.readers import UNKNOWN
from knowledge.results import Problem, SourceState
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Listing
from knowledge.sources.library.memory import Shelf
from knowledge.sources.library.placement import Placed
from knowledge.sources.service import Finding, Source

MOST_NAMED = 10


def state_of(
    source: Source,
    connector: Connector,
    shelf: Shelf,
    listing: Listing | None,
    placed: Mapping[str, Placed],
) -> SourceState:
    found = filter(None, (placed.get(item.url) for item in shelf.items))
    own = [p for p in found if p.collection == source.collection and p.item.is_read]
    left_out = sorted(
        p.item.url for p in own if not p.taken or (p.settings.per_document and p.readers == UNKNOWN)
    )
    problems = list(_listing_problems(source, connector, listing)) if listing else []
    if left_out:
        count = f"{len(left_out):,} of its {len(own):,} documents left out"
        cause = "who may read them cannot be told"
        if source.settings.open or own[0].item.for_members:
            cause = f"not known to be for every employee ({connector.opening})"
        # A few private pages are usual. If nothing is left, the settings are likely wrong.
        expected = source.settings.open and len(left_out) < len(own)
        if source.settings.shared_with_everyone and not connector.takes_declared_audience:
            cause += f"; `shared_with_everyone` does not overrule what {connector.service} tells"
        reason, named = f"{count}: {cause}", tuple(left_out[:MOST_NAMED])
        problems.append(
            Problem(
                source.url,
                reason,
                source.collection,
                expected=expected,
                warning=not expected,
                examples=named,
            )
        )
    return SourceState(
        source.url,
        source.collection,
        connector.service,
        documents=len(own) - len(left_out),
        left_out=len(left_out),
        refreshed_at=shelf.refreshed_at,
        problems=tuple(problems),
    )


def _listing_problems(source: Source, connector: Connector, listing: Listing) -> Iterator[Problem]:
    for reason in dict.fromkeys(map(str, listing.failures.values())):
        if source.settings.restricted and listing.incomplete:
            reason += f"; other {connector.service} documents wait until it can be listed"
        yield Problem(source.url, reason, source.collection, sweeping=True)
    for reason in listing.warnings:
        yield Problem(source.url, reason, source.collection, warning=True)


async def diagnose(
    connector: Connector, placed: Mapping[str, Placed], in_use: Set[str]
) -> Sequence[Finding]:
    """Fetches one document of each kind, and looks people up."""
    service, findings = connector.service, []
    readable = [p for p in placed.values() if p.taken and p.item.is_read]
    for kind, item in {p.item.kind: p.item for p in readable}.items():
        subject = f"{service}: reading one {kind}"
        try:
            with as_service_errors(service):
                await connector.fetch(item)
            findings.append(Finding(subject))
        except ServiceError as error:
            findings.append(Finding(subject, str(error)))
    if sample := next((p.item for p in readable if p.settings.per_document), None):
        try:
            with as_service_errors(service):
                findings += await connector.diagnose_people(in_use, sample)
        except ServiceError as error:
            findings.append(Finding(f"{service}: people and groups", str(error)))
    return findings
