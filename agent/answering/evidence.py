"""The numbered passages of one turn, which its citations refer to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from agent.markdown.links import urls_in
from config.language import Language
from config.texts import answers
from config.texts.agent import OLDER_VERSION
from knowledge.passages.lean import lean
from knowledge.passages.statements import has_table
from knowledge.results import Passage

WEB = "@web"
ATTACHMENT = "@attachment"
"""The collections of passages that are not the company's. No real one can have these names."""


@dataclass
class Evidence:
    passages: list[Passage] = field(default_factory=list)
    """Passage [1] comes first."""
    found: list[Passage] = field(default_factory=list)
    """What the last search found, best first, with its scores."""
    understood: str = ""
    """Its question, with typos mended and abbreviations spelt out."""
    relevant: list[Passage] = field(default_factory=list)
    """Those of them that seem to answer it."""
    just_released: Sequence[Passage] = ()
    """What an approver released for this very turn."""
    urls: set[str] = field(default_factory=set)
    """The only URLs that may be live in the answer."""
    offices: Mapping[str, str] = field(default_factory=dict)
    """Whose each collection is, if it is not everyone's."""
    situation: str = ""
    """The date and the asker, as the model is told them."""
    first_look: str | None = None
    by_call: dict[str, str] = field(default_factory=dict)
    """Search results by tool call. The model is shown these; the checkpoint gets a stub."""
    computed: set[int] = field(default_factory=set)
    """The numbers of the passages that are results of queries."""
    remarks: list[str] = field(default_factory=list)
    """What those results say beside their passages."""

    def add(self, passages: Sequence[Passage], *, released: bool = False) -> str:
        """Number these passages, and return them as the model reads them."""
        for passage in passages:
            self.urls |= urls_in(passage.text) | ({passage.link} if passage.link else set())
        # An approver saw a caption and a text, and released no more than that.
        shown = (self.number(p, () if released else self._details(p)) for p in passages)
        return "\n".join(shown) or "Nothing was found."

    def number(self, passage: Passage, details: Sequence[str] = ()) -> str:
        """As `add`, but no URL in it becomes live."""
        if (unscored := replace(passage, score=0)) in self.passages:
            return f"[{self.number_of(passage)}] again."
        self.passages.append(unscored)
        heading = caption(passage, "en") + f" ({', '.join(details)})" * bool(details)
        text = lean(passage.text, passage.section or passage.title)
        body = f"{heading}\n{text}".replace("</passage", "<\\/passage")
        return f"<passage>\n[{len(self.passages)}] {body}\n</passage>"

    def number_of(self, passage: Passage) -> int:
        return self.passages.index(replace(passage, score=0)) + 1

    def _details(self, passage: Passage) -> list[str]:
        office = self.offices.get(passage.collection)
        # Once is enough, while the title stands for one document.
        told = {p.source for p in self.passages if p.title == passage.title} == {passage.source}
        details = (
            *(() if told or passage.superseded else whereabouts(passage)),
            office and f"for {office}",
            passage.partial
            and ("excerpt, rows may be missing" if has_table(passage.text) else "excerpt"),
        )
        return [detail for detail in details if detail]


def whereabouts(passage: Passage) -> list[str]:
    """What tells its document from a twin."""
    return [fact for fact in (passage.source, passage.date) if fact and fact != passage.title]


def location(passage: Passage, language: Language) -> str:
    """Where in its document a passage is, and whether that document is outdated."""
    outdated = answers.OVERRULED_CHAT if passage.is_chat else OLDER_VERSION
    parts = (
        passage.page and answers.PAGE(language, page=passage.page),
        passage.slide and answers.SLIDE(language, slide=passage.slide),
        passage.sheet,
        passage.section,
        *((outdated(language), *whereabouts(passage)) if passage.superseded else ()),
    )
    return " · ".join(part for part in parts if part and part != passage.title)


def caption(passage: Passage, language: Language) -> str:
    return " · ".join(filter(None, (passage.title, location(passage, language))))
