"""The smallest parts of a passage that make sense alone: a table's rows, and sentences."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from knowledge.passages.cutting import Banners, cells_of
from knowledge.results import Passage
from knowledge.text import keywords

_TABLE = re.compile(r"^(.*\|.*\n[ |:]*+-[ |:-]*+\n)((?:.*\|.*(?:\n|\Z))*+)", re.MULTILINE)
# What goes on in lower case is the same sentence: "e.g. this", or a line that was wrapped.
_SENTENCE = re.compile(
    r"\s*+(?:\d+\. )?.+?(?:[。！？；]+[”」）]?\s*+|(?:[.!?][\"”)]?\s|\n)\s*+(?![a-z])|\Z)",
    re.DOTALL,
)


class Statement(NamedTuple):
    text: str
    """With the white space after it, so that neighbours join up as they were."""
    header: str = ""
    """If it is a row: the head of its table, and the banner rows that it stands under."""

    @property
    def alone(self) -> str:
        """As plain text that needs nothing around it: a row names its columns."""
        names, cells = _cells(self.header.partition("\n")[0]), _cells(self.text)
        if not self.header or len(names) != len(cells):
            return self.text.strip()
        pairs = zip(names, cells, strict=True)
        banners = (max(_cells(row)) for row in self.header.splitlines()[2:])
        named = (f"{name}: {cell}" if name else cell for name, cell in pairs if cell)
        return " · ".join([*banners, *named])

    @property
    def wording(self) -> str:
        """The same wherever, and however spaced, the statement stands."""
        return re.sub(r"[\s*_#>|]", "", keywords.normalized(self.text).casefold())


def statements_in(text: str) -> Iterator[Statement]:
    position = 0
    for table in _TABLE.finditer(text):
        if rows := table[2].splitlines():
            yield from _sentences(text[position : table.start()])
            for above, lines in Banners().label([f"{row}\n" for row in rows]):
                *banners, row = lines.splitlines(keepends=True)
                yield Statement(row, "".join([table[1], above, *banners]))
            position = table.end()
    yield from _sentences(text[position:])


def has_table(text: str) -> bool:
    return "|" in text and any(table[2] for table in _TABLE.finditer(text))


def without_repeats(passages: Sequence[Passage]) -> list[Passage]:
    """Each without the rows and sentences that an earlier one has in the same section."""
    seen: set[tuple[str | None, str, Statement]] = set()
    kept = []
    for passage in passages:
        statements = [(passage.sheet, passage.section, s) for s in statements_in(passage.text)]
        new = [(at, one[2]) for at, one in enumerate(statements) if one not in seen]
        seen.update(statements)
        if new:
            kept.append(
                passage if len(new) == len(statements) else replace(passage, text=joined(new))
            )
    return kept


def joined(statements: Sequence[tuple[int, Statement]]) -> str:
    """Some statements of one passage, each with its position there. Gaps in prose are marked."""
    text, header, expected = "", "", 0
    for position, statement in statements:
        if statement.header != header:
            text, header = f"{text.rstrip()}\n\n{statement.header}", statement.header
        elif text and position != expected and not header and not text.endswith("…\n"):
            text += "… "
        text, expected = text + statement.text, position + 1
    return text.strip()


def best_matches(question: str, statements: Sequence[tuple[Passage, Statement]]) -> set[int]:
    """The indexes of those that the question's words single out, within one document.

    A statement loses to one that has all of its matching words and more. So "L5 engineer" picks
    one row, "L5 or L6" two, and a question that only names the table picks them all.
    """
    asked = keywords.of_question(keywords.normalized(question)).keys()

    def matching(*texts: str | None) -> frozenset[int]:
        text = keywords.normalized(" ".join(filter(None, texts)))
        return frozenset(keywords.of_passage(text).keys() & asked)

    def matches_of(passage: Passage, statement: Statement) -> frozenset[int]:
        """Under "Profit and cash", the sentence that says "cash" itself has that word twice."""
        twice = () if statement.header else matching(passage.section) & matching(statement.text)
        around = passage.title, passage.sheet, passage.section, statement.header
        return matching(*around, statement.text) | {~term for term in twice}

    matches = [matches_of(*pair) for pair in statements]
    holders = Counter(term for terms in matches for term in terms)
    rarity = {t: math.log(1 + len(matches) / n) * (n < len(matches)) for t, n in holders.items()}
    weights = {terms: sum(rarity[term] for term in terms) for terms in matches}
    if len(weights) == 1:
        return set(range(len(matches))) if 2 * len(holders.keys() & asked) > len(asked) else set()
    best = {
        terms
        for terms, weight in weights.items()
        if weight > max(weights.values()) / 2 and not any(terms < other for other in weights)
    }
    chosen = {index for index, terms in enumerate(matches) if terms in best}
    # A sentence that names nothing else that was asked for goes on with the one before it.
    return chosen | {
        index + 1
        for index, (passage, statement) in enumerate(statements[:-1])
        if index in chosen
        and statements[index + 1][0] is passage
        and "\n" not in statement.text[len(statement.text.rstrip()) :]
        and matches[index + 1] <= matching(passage.title, passage.section)
    }


def _sentences(prose: str) -> Iterator[Statement]:
    return (Statement(text.lstrip()) for text in _SENTENCE.findall(prose) if text.strip())


def _cells(row: str) -> list[str]:
    return [cell.replace("\\|", "|") for cell in cells_of(row)]
