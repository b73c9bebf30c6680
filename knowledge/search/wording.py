"""Puts a question into the documents' words: mends typos, and spells out abbreviations."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from string import ascii_lowercase

from knowledge.index.records import Stored
from knowledge.models.vocabulary import Vocabulary
from knowledge.search.view import View
from knowledge.text import abbreviations, keywords

SHORTEST_TYPO, LONGEST_TYPO = 4, 24
MOST_TYPOS = 6
SAMPLE = 12
"""Passages in which to see how the documents write something."""
USUAL = 40
"""An abbreviation that so many passages use is the documents' own word, and is left alone."""

_WORD = re.compile(r"(?<![A-Za-z\d'’@/_.-])[A-Za-z]+(?:&[A-Za-z]+)?(?![A-Za-z\d@/_])")


async def reworded(
    question: str, view: View, glossary: Mapping[str, str], vocabulary: Vocabulary | None
) -> str:
    """The words that the `vocabulary` knows are no typos, although the documents may lack them."""
    pairs = [(keywords.normalized(a), keywords.normalized(b)) for a, b in glossary.items()]
    listed = set(_WORD.findall(" ".join(phrase for pair in pairs for phrase in pair).lower()))
    question = await _respelt(
        question, view, lambda word: word in listed or bool(vocabulary and vocabulary.knows(word))
    )
    learnt = await _abbreviations(question, view)
    for pair in [*pairs, *(pair for pair in learnt if pair[0] not in listed)]:
        question = _with_both(question, *pair)
    return question


async def _respelt(question: str, view: View, is_word: Callable[[str], bool]) -> str:
    words = dict.fromkeys(word.lower() for word in _WORD.findall(question) if not word.isupper())
    odd = [w for w in words if SHORTEST_TYPO <= len(w) <= LONGEST_TYPO and keywords.word_count(w)]
    odd = [w for w in odd if not (is_word(w) or is_word(w.removesuffix("s")))][: 4 * MOST_TYPOS]
    holders = await view.holding((keywords.of_question(word), 1) for word in odd)
    unknown = [word for word, held in zip(odd, holders, strict=True) if not held][:MOST_TYPOS]
    if not unknown:
        return question
    guesses = await asyncio.to_thread(lambda: list(map(_one_slip_from, unknown)))
    samples = await view.holding((dict.fromkeys(terms.values(), 1), SAMPLE) for terms in guesses)
    meant = dict(zip(unknown, map(_likeliest, guesses, samples), strict=True))
    # What was typed stays, since it may be a name that the documents really lack.
    return _WORD.sub(
        lambda w: f"{w[0]} ({m})" if (m := meant.get(w[0].lower())) else w[0], question
    )


def _one_slip_from(word: str) -> dict[str, int]:
    """Each such word with its keyword. People seldom get the first letter wrong."""
    guesses = set()
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        guesses |= {head + tail[1:], head + tail[1::-1] + tail[2:]}
        # With one letter replaced, a short word is nearly always another word.
        rests = (tail, tail[1:]) if len(word) > SHORTEST_TYPO else (tail,)
        guesses |= {head + letter + rest for letter in ascii_lowercase for rest in rests}
    words = sorted(guess for guess in guesses if len(guess) >= SHORTEST_TYPO)
    return dict(zip(words, map(keywords.number_of, keywords.stems(words)), strict=True))


def _likeliest(guesses: Mapping[str, int], sample: Sequence[Stored]) -> str | None:
    """The one that is written most often there, if need be with another ending."""
    texts = (passage.wording.lower() for passage in sample)
    written = Counter(word for text in texts for word in _WORD.findall(text))
    stems = Counter(map(keywords.number_of, keywords.stems(list(written.elements()))))
    held = (guess for guess, term in guesses.items() if term in stems)
    return max(held, key=lambda guess: (written[guess], stems[guesses[guess]]), default=None)


async def _abbreviations(question: str, view: View) -> list[tuple[str, str]]:
    """Those that the question uses or spells out, in their most usual meaning."""
    # In lower case, two letters are more often a word: "it", "us".
    words = [word for word in _WORD.findall(question) if len(word) > 2 or word.isupper()]
    words = [word for word in words if keywords.word_count(word)]
    lengths = range(1, abbreviations.LONGEST + 1)
    forms = {" ".join(words[at : at + n]) for n in lengths for at in range(len(words))}
    marks = set(map(abbreviations.mark_of, forms))
    [sample] = await view.holding([(dict.fromkeys(marks, 1), SAMPLE)])
    texts = (keywords.normalized(p.wording) for p in sample)
    explained = Counter(pair for text in texts for pair in abbreviations.explained_in(text))
    meanings: dict[str, str] = {}
    for short, long in sorted(explained, key=lambda pair: (-explained[pair], pair)):
        if marks & {abbreviations.mark_of(short), abbreviations.mark_of(long)}:
            meanings.setdefault(short, long)
    used = [short for short in meanings if _find(short, question)]
    samples = await view.holding((keywords.of_question(short), USUAL) for short in used)
    for short, holders in zip(used, samples, strict=True):
        written = Counter(word for p in holders for word in _WORD.findall(p.cut.prose))
        # "safe" is not SAFE, where the documents have it as a word too.
        if len(holders) == USUAL or (short in words and written[short] > written[short.upper()]):
            del meanings[short]
    return list(meanings.items())


def _with_both(question: str, *forms: str) -> str:
    """Where it has one of the two forms alone, the other follows in brackets."""
    found = [_find(form, question) for form in forms]
    for own, theirs, other in zip(found, found[::-1], forms[::-1], strict=True):
        if own and (not theirs or own.start() <= theirs.start() < theirs.end() < own.end()):
            return f"{question[: own.end()]} ({other}){question[own.end() :]}"
    return question


def _find(form: str, question: str) -> re.Match[str] | None:
    if form.lower().split()[0] not in question.lower():
        return None
    words = r"[\s-]+".join(map(re.escape, form.split()))
    before, after = (r"(?<![a-z\d])" * form[0].isascii(), r"s?(?![a-z\d])" * form[-1].isascii())
    return re.search(before + words + after, question, re.IGNORECASE)
