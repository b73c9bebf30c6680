"""What introduces a list. Without "You may not:", an item may mean the opposite."""

import re
from collections.abc import Iterable, Iterator

LONGEST_INTRODUCTION = 300
"""Characters."""
MOST_NESTED = 3
GAP = " …"
NARROWEST_WRAP = 40
"""A line of fewer bytes was ended on purpose."""

_CHINESE_NUMBER = "[一二三四五六七八九十]{1,3}"
_ITEM = re.compile(
    rf"\s*+(?:[-*+•] |\d{{1,3}}[.)、](?!\d)|{_CHINESE_NUMBER}、"
    rf"|[(（](?:\d{{1,3}}|[a-z]|[ivx]{{2,4}}|{_CHINESE_NUMBER})[)）])"
)
_SENTENCE_START = re.compile(r"(?<=[。！？])|(?<=\w\w[.!?] )(?![a-z])")
_SENTENCE_ENDS = tuple(".!?:;。！？：；")


def is_introduction(text: str) -> bool:
    return text.rstrip(f"*_\r\n{GAP}").endswith((":", "："))


def under_introductions(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each paragraph or item, after what a passage that began with it would have to repeat."""
    by_depth: dict[int, str] = {}
    for line in _unwrapped(lines):
        if not line.strip():
            yield "", line
            continue
        # An item lies deeper than a sentence at the same margin.
        depth = 2 * (len(line) - len(line.lstrip())) + bool(_ITEM.match(line))
        by_depth = {outer: text for outer, text in by_depth.items() if outer < depth}
        yield "".join(f"{text}\n" for text in by_depth.values()), line
        by_depth = {outer: text.removesuffix(GAP) + GAP for outer, text in by_depth.items()}
        if is_introduction(line) and len(by_depth) < MOST_NESTED:
            sentence = _SENTENCE_START.split(line.rstrip())[-1]
            if len(sentence) <= LONGEST_INTRODUCTION:
                by_depth[depth] = sentence


def _unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """A line that breaks off within a sentence stays with the next."""
    run: list[str] = []
    for line in lines:
        if run and (not line.strip() or _ITEM.match(line) or _is_finished(run[-1])):
            yield "".join(run)
            run = []
        run.append(line)
    if run:
        yield "".join(run)


def _is_finished(line: str) -> bool:
    text = line.rstrip().rstrip("*_")
    return len(text.encode()) < NARROWEST_WRAP or text.endswith(_SENTENCE_ENDS)
