"""One run of the agent: the runtime context of its tools and middleware. Never checkpointed."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from agent.answering.draft import Draft
from agent.answering.evidence import Evidence
from agent.answering.quoted import Quoted
from agent.clearance import Clearance, Label
from agent.phrases.small_talk import is_small_talk
from agent.tools.report_source import ReportSource
from agent.tracing.trace import OK, Hit, Step, Trace
from config.base import Platform
from config.language import Language
from config.texts import Text
from knowledge.base import KnowledgeBase
from knowledge.results import Passage
from knowledge.search.relevance import ASKED_FOR, relevant

Grade = Callable[[str, Sequence[Passage]], Awaitable[list[Passage] | None]]
"""The passages that help with a question, or None for no verdict."""


@dataclass(frozen=True)
class Asker:
    name: str
    city: str = ""
    timezone: str = ""
    office: str = ""
    title: str = ""
    department: str = ""
    id: str = ""
    email: str = ""
    """Both are the platform's word, for the company's own tools. No prompt holds them."""

    @property
    def zone(self) -> ZoneInfo | None:
        try:
            return ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            return None


@dataclass(frozen=True)
class Image:
    media_type: str
    content: bytes


@dataclass
class Permit:
    """Leave to make one paused call, once, with exactly these arguments."""

    tool: str
    args: dict[str, Any]
    passages: Sequence[Passage] | None = None
    """What an approver released."""
    used: bool = False


class Host:
    """What a turn tells whoever runs it, before it happens."""

    async def reading(self, passages: Sequence[Passage]) -> None:
        """The model is about to see restricted or limited passages, by the asker's own right."""

    async def acting(self, tool: str) -> None:
        """A tool with side effects is about to run."""

    async def recall(self, key: str) -> str | None:
        """What the model wrote the last time that it was asked exactly this."""

    async def wants_to_stop(self) -> bool:
        """Whether someone has ended the conversation. Asked each second while a turn runs."""
        return False

    async def may_still_show(self, turn: "Turn", *, ask_services: bool = False) -> bool:
        """Whether the rights that the turn began with still cover what it has seen."""
        return True

    def now(self) -> datetime:
        return datetime.now(UTC)


@dataclass
class RunState:
    """What changes while the agent works on a turn."""

    label: Label = field(default_factory=Label)
    """What the conversation has seen, this turn included."""
    permit: Permit | None = None
    notes: list[Text] = field(default_factory=list)
    """Small print for the answer, such as that the model was down."""
    evidence: Evidence = field(default_factory=Evidence)
    draft: Draft = field(default_factory=Draft)
    trace: Trace = field(default_factory=Trace)
    grade: Grade | None = None
    deadline: float | None = None
    """By the event loop's clock. No model or tool is waited for beyond it."""
    model_calls: int = 0
    searches: int = 0
    """By the model, after the first look."""
    cited: Sequence[Passage] = ()
    quoted: Quoted | None = None
    """Set if the quoting model wrote the reply."""
    cache_key: str | None = None
    """Set if the answer may be given again, to anyone whose request has this key."""


@dataclass(frozen=True)
class Turn:
    """What the agent is given for one message. A copy made by `replace` shares its `state`."""

    question: str
    language: Language
    clearance: Clearance
    knowledge: KnowledgeBase
    host: Host = field(default_factory=Host)
    asker: Asker | None = None
    platform: Platform | None = None
    released: Sequence[Passage] = ()
    """What approvers released earlier in this conversation."""
    may_ask: bool = True
    """Whether a call may pause the run for an approval or a hand-off."""
    has_experts: bool = False
    """Whether the question could be handed to a person."""
    passage_count: int | None = None
    reports: ReportSource | None = None
    background: str = ""
    """What people have said around the question."""
    query: str = ""
    """What to search for first, where that is not the question."""
    elsewhere: frozenset[str] = frozenset()
    """Other offices' collections, which the first look leaves out."""
    wants_limited: bool = False
    """Whether the first look keeps even those limited passages that seem beside the point."""
    attached: Sequence[Passage] = ()
    """The passages of `files` that the first look shows."""
    files: Sequence[Passage] = ()
    """All that the conversation keeps of its files. Those of a file that was cut are partial."""
    images: Sequence[Image] = ()
    tokens_today: int = 0
    """What the asker has spent before this turn, where there is a budget."""
    state: RunState = field(default_factory=RunState)

    @property
    def evidence(self) -> Evidence:
        return self.state.evidence

    @property
    def is_small_talk(self) -> bool:
        return is_small_talk(self.query or self.question) and not (self.attached or self.images)

    @property
    def message(self) -> str:
        """The question as the conversation keeps it."""
        thread = self.background.replace("</thread", "<\\/thread")
        return (
            f"<thread>\n{thread}\n</thread>\n\n{self.question}" if thread else self.question or "…"
        )

    async def search(
        self,
        query: str,
        collections: Collection[str],
        history: Sequence[str] = (),
        *,
        best: int | None = None,
    ) -> str:
        """Add what a search finds to the evidence, and return that as the model reads it.

        A model that reads a whole budget of passages need not wait for the reranker. It is used
        to find the `best` few, and to decide whether a restricted collection is read unasked.
        """
        step = self.state.trace.begin(Step("search", asked=query))
        clearance, asked_for = self.clearance, frozenset(collections)
        usual = asked_for & clearance.unrestricted
        unasked = asked_for - usual if usual else frozenset()
        findings = await self.knowledge.search(
            query,
            collections,
            history=history,
            limit=best or self.passage_count,
            judge=bool(best or unasked),
            reader=clearance.reader,
        )
        strong = relevant(findings)
        # A restricted read marks the answer and closes tools, which a runner-up is not worth.
        left_out = unasked - {passage.collection for passage in strong[:1]}
        passages = [p for p in findings.passages if p.collection not in left_out]
        # Nor is a limited one, unless the model or the asker was not content with a first look.
        insisting = self.state.searches or self.wants_limited
        if not (insisting or any(p.limited for p in relevant(findings, ASKED_FOR))):
            passages = [passage for passage in passages if not passage.limited]
        in_the_open = filter(clearance.is_for_everyone, passages)
        step.hits = tuple(Hit(p.source, round(p.score, 3)) for p in in_the_open)
        self.state.trace.end(step, OK if findings.found else "nothing relevant")
        if restricted := [p for p in passages if not clearance.is_for_everyone(p)]:
            await self.host.reading(restricted)
        self.state.label |= clearance.label_of(passages)
        if self.state.grade and passages:
            graded = await self.state.grade("\n".join([*history[-2:], query]), passages)
            if graded is not None:
                passages = strong = graded
        self.evidence.found, self.evidence.understood = passages, findings.question
        self.evidence.relevant = [passage for passage in strong if passage in passages]
        return self.evidence.add(passages)
