"""The `gaps` command and the weekly digest."""

from collections.abc import Sequence
from datetime import timedelta

from bot.chat.cards import Card, Quote
from bot.desk.access import in_room
from bot.desk.answer_card import clip
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Jobs
from bot.desk.languages import language_for
from bot.desk.notices import notify
from bot.features.learning.gaps import DAYS, Gaps, find_gaps
from bot.jobs.inbox import JobKind
from bot.store.database import insert_new
from bot.store.jobs import Job
from bot.store.learning import Digest
from config.collections import unrestricted
from config.language import Language
from config.texts import colleague

DIGEST = JobKind("gap digest", str)

WEEK_STARTS = timedelta(hours=9)
"""On Monday, in the workspace's time zone."""


class GapReports(Feature):
    def commands(self) -> Sequence[Command]:
        return (
            Command(
                colleague.GAPS_USAGE, self._gaps, colleague.GAPS_HELP, admin=True, private=True
            ),
        )

    def jobs(self) -> Jobs:
        return {DIGEST: self._digest}

    async def tick(self) -> None:
        services = self.services
        if services.settings.gaps.weekly_digest:
            week = f"{services.now().astimezone(services.settings.timezone) - WEEK_STARTS:%G-W%V}"
            async with services.database.begin() as db:
                if await insert_new(db, Digest, week=week):
                    await services.inbox.add(db, DIGEST, week)

    async def _gaps(self, context: MessageContext, _: str) -> None:
        gaps = await find_gaps(self.services, context.clearance.unrestricted)
        await context.reply.send(_card(gaps, context.language))

    async def _digest(self, job: Job, week: str) -> None:
        services = self.services
        if not (await find_gaps(services, unrestricted(services.settings.collections))).questions:
            return
        for admin in (await services.people.roster(services.settings.admins)).people:
            anyone = in_room(services, admin, has_outsiders=False)
            gaps = await find_gaps(services, anyone.unrestricted)
            card = _card(gaps, await language_for(services, admin))
            async with services.database.begin() as db:
                await notify(services, db, admin.dm, card, once=f"digest:{week}")


def _card(gaps: Gaps, language: Language) -> Card:
    asked = []
    for gap in gaps.questions:
        asked.append(f"{gap.times} × {_line(gap.question)}")
        asked += [f"      “{_line(comment)}”" for comment in gap.comments[:2]]
    lists = {
        colleague.ASKED: asked,
        colleague.UNHELPFUL_DOCUMENTS: [f"{times} × {source}" for source, times in gaps.documents],
    }
    quotes = tuple(
        Quote(title(language), "\n".join(lines)) for title, lines in lists.items() if lines
    )
    private = colleague.ASKED_IN_PRIVATE(language, count=gaps.private) if gaps.private else ""
    if not quotes:
        return Card(text=colleague.NO_GAPS(language, days=DAYS), note=private, language=language)
    note = f"{colleague.GAPS_NOTE(language, days=DAYS)} {private}".strip()
    return Card(colleague.GAPS_TITLE(language), quotes=quotes, note=note, language=language)


def _line(text: str) -> str:
    return clip(" ".join(text.split()), 160)
