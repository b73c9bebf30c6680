"""Names the columns of a table without rules, from the rows of words above them."""

import re

from knowledge.readers.markup import unwrap
from knowledge.readers.pdf.columns import Columns, LevelLines
from knowledge.readers.pdf.lines import Word
from knowledge.readers.pdf.shapes import Rule, joined

_UNIT = re.compile(r"\([^()]{5,}\)")

Placed = list[tuple[Word, range]]
"""Phrases, each with the columns that it names."""


def column_names(rows: list[LevelLines], columns: Columns, rules: list[Rule]) -> list[str]:
    """Each with the names of the groups above it. Adds the columns that have only a name."""
    _add_empty_columns(max(reversed(rows), key=lambda row: len(row.phrases)), columns)
    names: list[list[str]] = [[] for _ in columns.spans]
    below: Placed = []
    every = [phrase for row in rows for phrase in row.phrases]
    for number, row in reversed(list(enumerate(rows))):
        most = max(len(other.phrases) for other in rows[: number + 1])
        phrases = [phrase for phrase in row.phrases if columns.is_over_values(phrase)]
        labels = [phrase.text for phrase in row.phrases if not columns.is_over_values(phrase)]
        if not number and len(rows) > 1 and len(phrases) == 1 and _UNIT.fullmatch(phrases[0].text):
            labels.append(phrases.pop().text)  # it holds for all columns, wherever it stands
        names[0][:0] = labels
        periods = _periods(phrases, names, columns)
        placed = []
        for at, phrase in enumerate(phrases):
            others = phrases[:at] + phrases[at + 1 :]
            under = _rules_under(phrase, below, rules, row.size)
            rivals = [other for other in every if other is not phrase]
            is_group = len(row.phrases) < most and len(phrases) < len(columns) / 2 + 0.5
            taken = {column for other in others for column in columns.under(other)}
            wrapped = range(0) if under else _wrapped(phrase, below, names, row.size, periods)
            span = (
                _underlined(phrase, rivals, under, columns)
                or (wrapped if len(wrapped) < 2 or taken.isdisjoint(wrapped) else None)
                or (periods and periods[at])
                or _centred(
                    phrase, others, is_group or any(names[columns.nearest(phrase)]), columns, names
                )
            )
            placed.append((phrase, span))
        for phrase, span in reversed(placed):
            # Where two groups reach for one column, the narrower is the surer.
            surer = {column for _, other in placed if len(other) < len(span) for column in other}
            for column in set(span) - surer:
                names[column].insert(0, phrase.text)
        below = placed + below
    return [unwrap(parts) for parts in names]


def _add_empty_columns(row: LevelLines, columns: Columns) -> None:
    claimed = {at for phrase in row.phrases for at in columns.under(phrase)}
    strays = [p for p in row.phrases if columns.is_over_values(p) and not columns.under(p)]
    for phrase in [phrase for phrase in strays if columns.nearest(phrase) in claimed]:
        if not any(
            p is not phrase and p.overlap(phrase.left, phrase.right) > -2 * row.size
            for p in row.phrases
        ):
            columns.insert(phrase)


def _rules_under(phrase: Word, below: Placed, rules: list[Rule], size: float) -> list[Rule]:
    """A rule may be in pieces. First come the runs of them that are centred on the phrase."""
    lower = [other.middle for other, _ in below if other.overlap(phrase.left, phrase.right) > 0]
    floor = min([phrase.middle + size * 1.3, *lower])
    pieces = sorted((r for r in rules if phrase.middle < r.at < floor), key=lambda r: r.start)
    runs = []
    for at, first in enumerate(pieces):
        end = first.start
        for last in pieces[at:]:
            if last.start - end > size * 1.2:
                break
            end = max(end, last.end)
            if abs((first.start + end) / 2 - phrase.centre) < size * 0.7:
                runs.append(Rule(first.at, first.start, end))
    runs.sort(key=lambda rule: rule.start - rule.end)
    return runs + [r for r in (*joined(pieces), *pieces) if r.start < phrase.centre < r.end]


def _underlined(phrase: Word, rivals: list[Word], rules: list[Rule], columns: Columns) -> range:
    """The columns over which a phrase has a rule to itself."""
    for rule in rules:
        is_shared = any(
            rule.start < other.centre < rule.end
            and 0 < rule.at - other.middle < columns.size * 1.5
            and other.overlap(phrase.left, phrase.right) < 0
            for other in rivals
        )
        under = [
            at for at, span in enumerate(columns.spans) if rule.start < sum(span) / 2 < rule.end
        ]
        is_underline = rule.end - rule.start < phrase.right - phrase.left + 2
        if under and under[0] >= columns.has_labels and not (is_shared or is_underline):
            return range(under[0], under[-1] + 1)
    return range(0)


def _wrapped(
    phrase: Word, below: Placed, names: list[list[str]], size: float, periods: list[range]
) -> range:
    """The columns of the next line, where both are one name."""
    near = [
        (other, span)
        for other, span in below
        if other.overlap(phrase.left, phrase.right) > 0
        and other.middle - phrase.middle < size * (2 if len(names[span[0]]) > 2 else 1.45)
    ]
    near = [pair for pair in near if pair[0].middle - near[0][0].middle < size / 2]
    if len(near) != 1:
        return range(0)
    [(other, span)] = near
    offsets = (other.centre - phrase.centre, other.right - phrase.right, other.left - phrase.left)
    # A line over one tall name is its first, even where it has the middle of a group.
    beside = names[1 : span.start][-1:] + names[span.stop :][:1]
    is_tallest = all(len(lines) < len(names[span.start]) for lines in beside)
    is_flush = min(map(abs, offsets)) < size * 0.8
    is_stacked = abs(offsets[0]) < size * 0.3 and not other.text[0].isdigit()
    is_in_group = any(span.start in group and span != group for group in periods)
    is_off_centre = any(len(group) == 2 and span.start in group for group in periods)
    goes_on = is_flush and (is_tallest or not is_in_group or (is_stacked and is_off_centre))
    return span if goes_on or other.text[0].islower() else range(0)


def _periods(phrases: list[Word], names: list[list[str]], columns: Columns) -> list[range]:
    """Where the names below repeat, as in "2026 2025 2026 2025", each round is one group."""
    starts = [int(columns.has_labels)]
    seen: list[list[str]] = []
    for at in range(starts[0], len(columns)):
        if names[at] and names[at] in seen:
            starts.append(at)
            seen = []
        seen.append(names[at])
    groups = [range(a, b) for a, b in zip(starts, [*starts[1:], len(columns)], strict=True)]
    if len(groups) != len(phrases) or len(groups) < 2 or len({len(g) for g in groups}) > 1:
        return []
    pairs = zip(phrases, groups, strict=True)
    return groups if all(columns.nearest(phrase) in group for phrase, group in pairs) else []


def _recurs(span: range, names: list[list[str]]) -> bool:
    return bool(first := names[span.start]) and first in names[: span.start] + names[span.stop :]


def _centred(
    phrase: Word, others: list[Word], is_group: bool, columns: Columns, names: list[list[str]]
) -> range:
    """The widest run of columns that has the phrase in its middle, or else those under it."""
    first = int(columns.has_labels)
    under = [at for at in columns.under(phrase) if at >= first]
    nearest = max(columns.nearest(phrase), first)
    under = under or [nearest]
    # A column is not taken from a phrase that stands over it.
    taken = {at for other in others for at in columns.under(other) or [columns.nearest(other)]}
    start = max((at + 1 for at in taken if at < under[0]), default=first)
    stop = min((at for at in taken if at > under[-1]), default=len(columns))
    if not is_group and (others or len(under) < 2):
        own = [at for at in under if at not in taken and phrase.overlap(*columns.spans[at]) > 0]
        return range(min([nearest, *own]), max([nearest, *own]) + 1)

    def miss(span: range) -> float:
        """A column of figures starts anywhere between the one before and its own first digit."""
        left, right = columns.spans[span[0]][0], columns.spans[span[-1]][1]
        width = columns.spans[span[0]][1] - left
        earliest = max(columns.spans[span[0] - 1][1], left - 2 * width) if span[0] else left
        low, high = (earliest + right) / 2, (left + right) / 2
        return max(low - phrase.centre, phrase.centre - high, 0)

    spans = [range(a, b + 1) for a in range(start, under[0] + 1) for b in range(under[-1], stop)]
    fitting = [span for span in spans if miss(span) < columns.size]
    if fitting:
        # Groups side by side tend to start alike, as with "Shares" under each kind of stock.
        alike = [span for span in fitting if others and len(span) > 1 and _recurs(span, names)]
        return max(alike or fitting, key=len)
    # A lone phrase at the table's edge, such as its unit or its date, is for all columns.
    is_at_edge = under[0] == start or under[-1] == stop - 1
    return range(start, stop) if is_at_edge and not others else range(under[0], under[-1] + 1)
