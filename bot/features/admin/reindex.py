"""The `reindex` command."""

import asyncio
from collections.abc import Callable, Iterable
from math import ceil

from bot.chat.cards import Card, Quote, clip
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, on_command
from bot.desk.reply import LiveContent
from bot.desk.services import Services
from bot.jobs.replicas import tell_replicas
from config.language import Language
from config.texts import commands, operations
from knowledge.reindex_queue import SharesWork
from knowledge.results import Problem, Progress, Reindexed

MOST_PROBLEMS = 15


class Reindexing(Feature):
    @on_command(Command(commands.REINDEX_USAGE, commands.REINDEX_HELP, admin=True, slow=True))
    async def _reindex(self, context: MessageContext, _: str) -> None:
        work = ReindexInProgress(context.language)
        async with context.reply.live(work, context.message.sender):
            report = await reindex_everywhere(self.services, work.advance)
        await context.reply.send(_report_card(report, context))


async def reindex_everywhere(
    services: Services, on_progress: Callable[[Progress], None]
) -> Reindexed:
    shared = isinstance(services.knowledge, SharesWork)
    if not shared:
        await tell_replicas(services.database, "reindex")
    report = await services.knowledge.reindex(on_progress)
    if shared:  # Only a replica that has seen a file may know that it was deleted.
        await tell_replicas(services.database, "reindex")
    for feature in services.features:
        await feature.index_changed()
    return report


class ReindexInProgress(LiveContent):
    streamed = False

    def __init__(self, language: Language) -> None:
        self.changed = asyncio.Event()
        self._language = language
        self._text = commands.REINDEXING(language)

    def advance(self, progress: Progress) -> None:
        language = self._language
        # In tenths, so that a long run costs a few edits and not hundreds.
        step = max(progress.total // 10, 1)
        done = progress.done // step * step
        stage = commands.STAGES[progress.stage](language, done=done, total=progress.total)
        if not self._text.startswith(stage):
            minutes = ceil((progress.seconds_left or 0) / 60)
            left = commands.MINUTES_LEFT(language, minutes=minutes) if minutes > 1 else ""
            self._text = f"{stage} {left}".strip()
            self.changed.set()

    def card(self) -> Card:
        return Card(text=self._text, language=self._language)


def _report_card(report: Reindexed, context: MessageContext) -> Card:
    language = context.language
    # Being an admin gives no right to the names of restricted or limited documents.
    visible = [p for p in report.problems if p.collection in context.clearance.whole]
    shown = sorted(visible, key=lambda p: not p.unreadable)[:MOST_PROBLEMS]
    hidden = len(report.problems) - len(shown)

    def lines(problems: Iterable[Problem]) -> str:
        return "\n".join(clip(f"{p.source}: {p.reason}", 300) for p in problems)

    listed = {
        commands.UNREADABLE(language): lines(p for p in shown if p.unreadable),
        commands.HELD(language): lines(p for p in shown if p.held),
        commands.WARNINGS(language): lines(p for p in shown if p.warning or p.expected),
        operations.SKIPPED(language): clip(
            operations.by_extension(report.skipped_in(context.clearance.searchable), language), 1000
        ),
    }
    return Card(
        text=commands.REINDEXED(language, **report.counts()),
        quotes=tuple(Quote(heading, text) for heading, text in listed.items() if text),
        note=commands.MORE_PROBLEMS(language, count=hidden) if hidden else "",
        tone="attention" if report.problems else "good",
        language=language,
    )
