"""The rows about questions in chat."""

import re
import statistics
from typing import NamedTuple

from benchmarks.comparison.bots import Askdesk, Baseline, model, serving
from benchmarks.comparison.processes import seconds_of
from benchmarks.comparison.table import in_rounds, percentile, row

FIRST_TOKEN, NEXT_TOKEN = 0.6, 1 / 50
TIMED, REPEATED, BURST = 40, 5, 200


async def first_text(inputs):
    """Event to the first word of the answer, for new questions and for repeated ones."""
    corpus = await inputs.corpus()
    questions = [question.question for question in corpus.questions[BURST:]]
    questions, others = questions[:TIMED], questions[TIMED : TIMED + 10]

    async def milliseconds(bot, questions, platform="slack"):
        bot.model.script = model(FIRST_TOKEN, NEXT_TOKEN)
        return [1000 * (await bot.ask(text, platform=platform))[1] for text in questions]

    async with serving(Askdesk(), corpus.askdesk, ("slack", "feishu")) as bot:
        ours = await milliseconds(bot, questions)
        again = statistics.median(await milliseconds(bot, questions))
        feishu = await milliseconds(bot, others, "feishu")
    async with serving(Baseline(), corpus.baseline) as bot:
        theirs = await milliseconds(bot, questions)
        theirs_again = statistics.median(await milliseconds(bot, questions[:REPEATED]))

    row("First text", "ms", statistics.median(ours), statistics.median(theirs), times=2.15)
    own_share = [ms - 1000 * FIRST_TOKEN for ms in ours]
    row("Askdesk's share of that, median", "ms", statistics.median(own_share), under=120)
    row("Askdesk's share of that, p95", "ms", percentile(own_share, 95), under=500)
    row("First text on Feishu", "ms", statistics.median(feishu))
    row("First text, repeated question", "ms", again, theirs_again, times=10)


class Burst(NamedTuple):
    rate: float
    first: float
    among_three: float


async def burst(inputs):
    """Turns a second when everyone asks at once, and what the model was given to read."""
    corpus = await inputs.corpus()
    targets = {"hybrid": 3, "dense": None}
    sides = [Askdesk(), *map(Baseline, targets)]
    ours, *baselines = map(Burst._make, await in_rounds(sides, lambda side: _burst(side, corpus)))
    for (mode, times), theirs in zip(targets.items(), baselines, strict=True):
        against = f"({mode} baseline)"
        higher = {"more_is_better": True}
        row(f"Burst {against}", "turns/s", ours.rate, theirs.rate, times=times, **higher)
        row(f"Right document first {against}", "%", ours.first, theirs.first, times=1, **higher)
        row(f"Among three {against}", "%", ours.among_three, theirs.among_three, times=1, **higher)


async def _burst(side, corpus):
    questions = corpus.questions[:BURST]
    async with serving(side, side.root(corpus)) as bot:
        seconds = await seconds_of(bot.ask_at_once([question.question for question in questions]))
    read = {_key(prompt.question): prompt.passages for prompt in bot.model.prompts}

    def share(depth):
        return 100 * statistics.fmean(
            any(_is_right(text, q) for n, text in read[_key(q.question)].items() if n <= depth)
            for q in questions
        )

    return Burst(len(questions) / seconds, share(1), share(3))


def _is_right(passage, question):
    """Both bots name a document's path in the first line of its first passage."""
    return any(source in passage.partition("\n")[0] for source in question.relevant)


def _key(question):
    """The baseline leaves Slack's escapes in."""
    return re.sub(r"&\w+;|\W", "", question)


async def stored(inputs):
    """What the databases gain with each turn."""
    corpus = await inputs.corpus()
    ours, theirs = [await _stored(side, corpus) for side in (Askdesk(), Baseline("dense"))]
    for turns in ours:
        row(f"Stored a turn, {turns}-turn threads", "kB", ours[turns], theirs[turns], times=40)


async def _stored(side, corpus):
    questions, kilobytes = iter(corpus.questions), {}
    async with serving(side, side.root(corpus)) as bot:
        for threads, turns in ((5, 10), (1, 100)):
            before = await bot.stored_bytes()
            for _ in range(threads):
                thread = None
                for _ in range(turns):
                    thread = (await bot.ask(next(questions).question, thread))[0].thread
            kilobytes[turns] = (await bot.stored_bytes() - before) / (threads * turns) / 1000
    return kilobytes
