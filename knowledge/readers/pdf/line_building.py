"""Mends PDFium's lines, and marks their superscripts and subscripts."""

from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise

from knowledge.readers.inline import numbers_meet, shifted
from knowledge.readers.pdf.lines import Line, Word

LONGEST_SCRIPT = 12


def mended(drawn: Iterable[Line]) -> list[Line]:
    lines: list[Line] = []
    for line in drawn:
        _add(line, lines)
    lines = _with_stray_scripts(lines)
    for line in lines:
        if not _is_level(line):
            line.words = _with_scripts(_with_fractions(line))
    return lines


def _is_level(line: Line) -> bool:
    middles = [word.middle for word in line.words]
    if max(middles) - min(middles) > line.size / 12:
        return False
    # A small mark that is raised a little has its middle where its neighbour's is.
    return max(middles) == min(middles) or not any(
        numbers_meet(word.text, mark.text) and mark.shift_from(word)
        for word, mark in pairwise(line.words)
    )


def _add(line: Line, lines: list[Line]) -> None:
    """PDFium starts a new line at a superscript, and sometimes not where a cell wraps."""
    piece = Line([], line.size, line.bold)
    pieces = [piece]
    for word in line.words:
        if piece.words and _leaves_line(word, piece.words[-1], line.size):
            pieces.append(piece := Line([], line.size, line.bold))
        piece.words.append(word)
    last = lines[-1] if lines else None
    if last and last.size and line.size:
        size, end = max(last.size, line.size), last.words[-1]
        gap = line.left - end.right
        is_level = abs(line.middle - last.middle) < size * (0.6 if gap < size else 0.25)
        if (is_level and gap > -size / 3) or _is_fraction(end, line.words[0], size):
            if gap > size / 8:
                last.words[-1] = end.spaced()
            if len(line.words) > len(last.words):
                last.size, last.bold = line.size, line.bold
            last.words += pieces.pop(0).words
    lines += pieces


def _leaves_line(word: Word, before: Word, size: float) -> bool:
    if _is_fraction(before, word, size):
        return False
    step = abs(word.middle - before.middle)
    if abs(word.height - before.height) < 0.1 and step > size * 0.6:
        return True
    return step > max(word.height, before.height) * 0.8


def _is_fraction(above: Word, below: Word, size: float) -> bool:
    """Two small numbers, one over the other, within a line of larger type."""
    return (
        0 < below.middle - above.middle < size * 1.1
        and abs(above.centre - below.centre) < 1
        and max(above.height, below.height) < size * 0.9
        and (above.text.strip() + below.text.strip()).isdecimal()
    )


def _with_stray_scripts(lines: list[Line]) -> list[Line]:
    """Some programs draw the marks of notes after all else."""
    emptied = set()
    ordered = sorted(lines, key=lambda line: line.middle)
    heights = [line.middle for line in ordered]
    for stray in lines:
        if len(stray.words) > 12 or any(len(word.text) > 9 for word in stray.words):
            continue
        start, end = (bisect(heights, stray.middle + down) for down in (0, 2 * stray.size))
        near = [line for line in ordered[start:end] if line.size > stray.size]
        if rest := [mark for mark in stray.words if not _attach(mark, near)]:
            stray.words = rest
        else:
            emptied.add(stray)
    return [line for line in lines if line not in emptied]


def _attach(mark: Word, lines: list[Line]) -> bool:
    for line in lines:
        for at, word in enumerate(line.words, 1):
            if abs(mark.left - word.right) < line.size / 2 and mark.shift_from(word) == 1:
                line.words.insert(at, mark.spaced())
                return True
    return False


def _with_fractions(line: Line) -> list[Word]:
    words = line.words[:1]
    for word in line.words[1:]:
        if _is_fraction(above := words[-1], word, line.size):
            # With no height, so that its bar is not taken for a stroke through it.
            text = f"{above.text.strip()}/{word.text.strip()} "
            words[-2:] = [*map(Word.spaced, words[-2:-1]), Word(text, *word[1:3], line.middle, 0)]
        else:
            words.append(word)
    return words


def _with_scripts(words: list[Word]) -> list[Word]:
    """Marks what is raised or lowered, and brings it level with its line."""
    base = words[0]
    if words[1:] and len(base.text) < 6 and base.height < words[1].height * 0.9:
        base = words[1]  # a note starts with its mark
    marked: list[Word] = []
    script: list[Word] = []
    shift = 0
    for word in (*words, None):
        own = word.shift_from(base) if word else 0
        if script and (own != shift or (word and word.left - script[-1].right > word.height)):
            text = shifted("".join(piece.text for piece in script), shift)
            marked.append(Word(text, script[0].left, script[-1].right, base.middle, base.height))
            script = []
        if word is None:
            break
        is_near = script or not marked or word.left - marked[-1].right < base.height
        if own and is_near and len(word.text) <= LONGEST_SCRIPT:
            script.append(word)
            shift = own
        else:
            marked.append(word)
            is_text = word.text[0].isalnum() or word.text.rstrip(".,")[-1:].isdecimal()
            base = word if is_text and word.height else base
    return marked
