"""The row about what a turn costs the machine."""

from benchmarks.comparison.bots import Askdesk, Baseline, Earlier, serving
from benchmarks.comparison.table import in_rounds, row

TURNS = 50


async def cpu(inputs):
    """CPU for a turn, alone and in a burst. With --earlier, also beside that version."""
    corpus = await inputs.corpus()
    others = {"hybrid baseline": (Baseline(), None)}
    if inputs.earlier:
        others["earlier version"] = Earlier(inputs.earlier.resolve()), 2
    sides = [Askdesk(), *(side for side, _ in others.values())]
    ours, *theirs = await in_rounds(sides, lambda side: _milliseconds(side, corpus))
    for (name, (_, times)), (alone, in_burst) in zip(others.items(), theirs, strict=True):
        row(f"CPU for one turn ({name})", "ms", ours[0], alone, times=times)
        row(f"CPU for a turn in a burst ({name})", "ms", ours[1], in_burst)


async def _milliseconds(side, corpus):
    """Of all its threads and processes. Each question is new, and starts a thread."""
    questions = [question.question for question in corpus.questions]
    async with serving(side, side.root(corpus)) as bot:
        began = await bot.cpu_seconds()
        for question in questions[:TURNS]:
            await bot.ask(question)
        between = await bot.cpu_seconds()
        await bot.ask_at_once(questions[TURNS : 2 * TURNS])
        ended = await bot.cpu_seconds()
    return 1000 * (between - began) / TURNS, 1000 * (ended - between) / TURNS
