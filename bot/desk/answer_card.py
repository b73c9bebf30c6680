"""An answer, as a card."""

from collections.abc import Iterable, Sequence

from agent.answering.answer import Answer
from agent.answering.evidence import WEB, caption, location, whereabouts
from agent.markdown.links import as_markdown
from bot.chat.cards import Card, Quote, Source
from bot.desk.services import Services
from config.language import Language
from config.texts import COMMA, answers
from knowledge.results import Passage
from knowledge.sources.scan import is_url

MOST_NAMES = 5


def answer_card(answer: Answer, language: Language) -> Card:
    def place(passage: Passage) -> str:
        """Of two documents with one title, each is named by its path and date."""
        twin = any(p.title == passage.title and p.source != passage.source for p in answer.sources)
        dated = [passage.date] * is_url(passage.source)  # a page can change under its link
        apart = [] if passage.superseded else whereabouts(passage) if twin else dated
        return " · ".join(filter(None, (location(passage, language), *apart)))

    sources = (
        Source(number, p.title, place(p), p.link, p.text, from_web=p.collection == WEB)
        for number, p in enumerate(answer.sources, 1)
    )
    return Card(text=answer.text, sources=tuple(sources), language=language)


def quotes_of(passages: Sequence[Passage], language: Language) -> tuple[Quote, ...]:
    return tuple(Quote(f"[{n}] {caption(p, language)}", p.text) for n, p in enumerate(passages, 1))


def level_of(services: Services, names: Iterable[str], language: Language) -> str:
    collections = services.settings.collections
    levels = {collections[name].level if name in collections else "" for name in names}
    return COMMA(language).join(sorted(level or answers.RESTRICTED(language) for level in levels))


def access_notice(services: Services, collections: Iterable[str], language: Language) -> str:
    level = level_of(services, collections, language)
    return level and answers.RECORDED(
        language, level=level, time=services.local_time(services.now())
    )


def listed(names: Sequence[str], language: Language) -> str:
    """People's names, as Markdown."""
    shown = [*names[:MOST_NAMES], *["…"] * (len(names) > MOST_NAMES)]
    return as_markdown(COMMA(language).join(shown))
