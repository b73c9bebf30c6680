"""Recognises a word that was typed with one slip."""

SHORTEST = 6
"""One letter away from a shorter word there is often another: "news", "safe", "jury"."""


def is_typo_for(typed: str, word: str) -> bool:
    """Two letters swapped, or one added, dropped or changed. People get the first one right."""
    if typed == word or typed[:1] != word[:1]:
        return False
    same = next(at for at in range(len(word) + 1) if typed[at : at + 1] != word[at : at + 1])
    ours, theirs = typed[same:], word[same:]
    if ours == theirs[1::-1] + theirs[2:]:
        return True
    return len(word) >= SHORTEST and (ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:])
