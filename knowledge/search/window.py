"""The sentences of a passage that bear on a question. Reranking costs by the length of its text."""

import re
from collections import Counter

from knowledge.passages.cutting import size_of
from knowledge.text.keywords import terms

WINDOW = 320
WORTH_CUTTING = 500

_SENTENCE_END = re.compile(r"(?<=[。!?;\n])|(?<=\. )")


def best_window(question: str, heading: str, text: str) -> str:
    """All of the text if it shares no word with the question, as across languages."""
    if size_of(heading + text) <= WORTH_CUTTING:
        return heading + text
    sentences = list(filter(None, _SENTENCE_END.split(text)))
    wanted = set(terms(question))
    matches = [wanted.intersection(terms(sentence)) for sentence in sentences]
    frequency = Counter(term for match in matches for term in match)
    best, most = text, 0.0
    for start in range(len(sentences)):
        end, size = start, 0
        while end < len(sentences) and size < WINDOW:
            size += size_of(sentences[end])
            end += 1
        # Sorted, because the order of a set would let rounding break ties differently each run.
        worth = sum(sorted(1 / (1 + frequency[t]) for t in set().union(*matches[start:end])))
        if worth > most:
            best, most = "".join(sentences[start:end]), worth
        if end == len(sentences):
            break
    return heading + best
