"""How gaps look to experts and admins."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.chat.cards import Button, Card, Field, Form, Quote, TextInput, clip, clip_line, fields_of
from bot.desk.paging import page_value, with_paging
from bot.features.learning.gaps.board import DocumentCounts, ShownGap
from bot.features.learning.gaps.filing import DAYS
from bot.store.pages import Page, page_of
from config.language import Language
from config.texts import CANCEL, COMMA, approvals, learning, paging

COMMENTS_IN_LIST = 3
DOCUMENTS_IN_LIST, DOCUMENTS_ON_PAGE = 5, 20
PAGE_BYTES, PAGE_QUOTES = 9500, 15
"""What a message holds on any platform beside the rest of the card. One comment always fits."""
MOST_TEAMS = 20


def list_card(
    page: Page[ShownGap], documents: DocumentCounts, language: Language, behind: bool = False
) -> Card:
    lines = [line for number, gap in page.numbered() for line in _summary(number, gap, language)]
    quotes = [Quote(learning.ASKED(language), "\n".join(lines))] if lines else []
    buttons = [
        Button(learning.OPEN(language, number=number), "show gap", gap_value(gap.id, page.number))
        for number, gap in page.numbered()
    ]
    if page.number == 1:
        quotes += _by_document(documents, slice(DOCUMENTS_IN_LIST), language)
        if _longest(documents) > DOCUMENTS_IN_LIST:
            buttons.append(Button(learning.ALL_DOCUMENTS(language), "gap documents", page_value(1)))
    notes = [
        learning.GAPS_NOTE(language, days=DAYS) if quotes else "",
        learning.RELATED_NOTE(language) if any(gap.related for gap in page.items) else "",
        learning.ASKED_IN_PRIVATE(language, count=n) if (n := documents.private_in_all) else "",
        learning.STILL_FILING(language) if behind else "",
    ]
    card = Card(note=" ".join(filter(None, notes)), private=True, language=language)
    if not quotes:
        return replace(card, text=learning.NO_GAPS(language, days=DAYS))
    title = learning.GAPS_TITLE(language)
    card = replace(card, title=title, quotes=tuple(quotes), buttons=tuple(buttons))
    return with_paging(card, page, "gaps")


def documents_card(documents: DocumentCounts, number: int, language: Language) -> Card:
    page = page_of(range(_longest(documents)), number, DOCUMENTS_ON_PAGE)
    start = (page.number - 1) * page.size
    card = Card(
        learning.GAPS_TITLE(language),
        quotes=tuple(_by_document(documents, slice(start, start + page.size), language)),
        buttons=(Button(paging.BACK(language), "gaps", page_value(1)),),
        private=True,
        language=language,
    )
    return with_paging(card, page, "gap documents")


def gap_card(gap: ShownGap, language: Language, back: int, number: int = 1) -> Card:
    """Every wording and comment in full. `back` is the page of the list that it came from."""
    page = page_of(_packed(_in_full(gap, language)), number, 1)
    value = gap_value(gap.id, back)
    labels = {
        "open": {
            "answer gap": learning.ANSWER_IT,
            "assign gap": learning.ASSIGN,
            "dismiss gap": learning.DISMISS,
        },
        "dismissed": {"reopen gap": learning.UNDO},
    }.get(gap.state, {})
    buttons = [
        Button(label(language), action, value, "primary" if action == "answer gap" else "default")
        for action, label in labels.items()
    ]
    cited = dict.fromkeys(source for asked in gap.questions for source in asked.cited)
    facts = {
        approvals.QUESTION: gap.question,
        learning.HOW_OFTEN: _counts(gap, language),
        learning.ASSIGNED_TO if gap.assigned else learning.COLLECTION: gap.collection,
        learning.CITED: clip(COMMA(language).join(cited), 300),
    }
    card = Card(
        title=learning.GAP_TITLES[gap.state](language),
        fields=fields_of(facts, language),
        quotes=tuple(page.items[0]),
        note=learning.GAP_NOTES[gap.state](language),
        buttons=(*buttons, Button(paging.BACK(language), "gaps", page_value(back))),
        tone="good" if gap.state == "answered" else "plain",
        private=True,
        language=language,
    )
    return with_paging(card, page, "show gap", value.partition(":")[2])


def answering_card(gap: ShownGap, collection: str, language: Language, back: int) -> Card:
    value = gap_value(gap.id, back)
    inputs = (
        TextInput(
            "question", learning.PUBLIC_QUESTION(language), gap.public_question, required=True
        ),
        TextInput("text", learning.ANSWER(language), required=True, long=True),
        TextInput("collection", learning.COLLECTION(language), collection, required=True),
    )
    submit = Button(learning.SAVE_AND_TELL(language), "gap answered", value, "primary")
    cancel = Button(CANCEL(language), "show gap", value)
    form = Form(learning.ANSWER_IT(language), inputs, submit, cancel)
    return replace(gap_card(gap, language, back), form=form)


def assigning_card(gap: ShownGap, teams: Sequence[str], language: Language, back: int) -> Card:
    value = gap_value(gap.id, back)
    buttons = (Button(team, "gap assigned", f"{value}:{team}") for team in teams[:MOST_TEAMS])
    return Card(
        title=learning.ASSIGN_TITLE(language),
        fields=(Field(approvals.QUESTION(language), gap.question),),
        text=learning.ASSIGN_LEAD(language),
        buttons=(*buttons, Button(CANCEL(language), "show gap", value)),
        private=True,
        language=language,
    )


def gap_value(id: str, back: int) -> str:
    return page_value(1, f"{id}:{back}")


def gap_meant(subject: str) -> tuple[str, int, str]:
    """The gap, the page of the list, and any collection."""
    id, back, collection, *_ = *subject.split(":", 2), ""
    return id, int(back), collection


def _summary(number: int, gap: ShownGap, language: Language) -> Iterator[str]:
    assigned = f" ({learning.ASSIGNED_TO(language)} {gap.collection})" if gap.assigned else ""
    yield f"{'↳ ' * gap.related}{number}. {gap.times} × {clip_line(gap.question, 140)}{assigned}"
    yield from (f"      “{clip_line(comment, 80)}”" for comment in gap.comments[:COMMENTS_IN_LIST])
    if (more := len(gap.comments) - COMMENTS_IN_LIST) > 0:
        yield f"      {learning.MORE_COMMENTS(language, count=more)}"


def _counts(gap: ShownGap, language: Language) -> str:
    unanswered = sum(asked.unanswered for asked in gap.questions)
    parts = {
        learning.UNANSWERED_COUNT: unanswered,
        learning.VOTE_COUNT: gap.votes_against,
        learning.COMMENT_COUNT: len(gap.comments),
    }
    details = COMMA(language).join(text(language, count=n) for text, n in parts.items() if n)
    return f"{gap.times} ({details})"


def _in_full(gap: ShownGap, language: Language) -> Iterator[Quote]:
    wordings = Counter(asked.question for asked in gap.questions)
    for wording in wordings:
        if wording != gap.question:
            yield Quote(learning.ALSO_ASKED(language), wording)
    for gist in dict.fromkeys(a.gist for a in gap.questions if a.votes_against and a.gist):
        yield Quote(learning.BADLY_RATED(language), gist)
    for number, comment in enumerate(gap.comments, 1):
        yield Quote(learning.COMMENT_NUMBER(language, number=number), comment)


def _packed(quotes: Iterable[Quote]) -> list[list[Quote]]:
    pages: list[list[Quote]] = [[]]
    for quote in quotes:
        size = sum(len(q.text.encode(errors="replace")) for q in (*pages[-1], quote))
        if pages[-1] and (size > PAGE_BYTES or len(pages[-1]) == PAGE_QUOTES):
            pages.append([])
        pages[-1].append(quote)
    return pages


def _by_document(documents: DocumentCounts, part: slice, language: Language) -> list[Quote]:
    lists = {
        learning.PRIVATE_BY_DOCUMENT: documents.private[part],
        learning.UNHELPFUL_DOCUMENTS: documents.unhelpful[part],
    }
    return [
        Quote(heading(language), "\n".join(f"{n} × {clip(source, 120)}" for source, n in counts))
        for heading, counts in lists.items()
        if counts
    ]


def _longest(documents: DocumentCounts) -> int:
    return max(len(documents.private), len(documents.unhelpful))
