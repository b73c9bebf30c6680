"""The `gaps` command, the weekly digest, and their buttons."""

from datetime import timedelta

from bot.chat.cards import Card
from bot.chat.events import Reaction
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Press, Refusal, on_click, on_command, on_job
from bot.desk.languages import language_for
from bot.desk.notices import notify_now
from bot.desk.paging import page_wanted
from bot.features.helpdesk.experts import topics_on
from bot.features.learning.authors import insist_on_author
from bot.features.learning.gaps import cards
from bot.features.learning.gaps.board import GapBoard
from bot.features.learning.gaps.filing import window_start
from bot.jobs.inbox import JobKind
from bot.people.directory import Person
from bot.store.database import insert_new
from bot.store.gaps import drop_gaps_before
from bot.store.jobs import Job
from bot.store.learning import Digest
from config.language import Language
from config.texts import learning

DIGEST = JobKind("gap digest", str)

LOOKING = ("show gap", "answer gap", "assign gap")
CHANGING = ("gap answered", "gap assigned", "dismiss gap", "reopen gap")
PAGE_SIZE = 10
WEEK_STARTS = timedelta(hours=9)
"""On Monday, in the workspace's time zone."""


class GapReports(Feature):
    async def tick(self) -> None:
        services = self.services
        week = f"{services.now().astimezone(services.settings.timezone) - WEEK_STARTS:%G-W%V}"
        async with services.database.begin() as db:
            await drop_gaps_before(db, window_start(services))
            if services.settings.gaps.weekly_digest and await insert_new(db, Digest, week=week):
                await services.inbox.add(db, DIGEST, week)

    @on_command(Command(learning.GAPS_USAGE, learning.GAPS_HELP, private=True))
    async def _gaps(self, context: MessageContext, _: str) -> None:
        await context.reply.send(await self._first_page(context.person, context.language))

    @on_job(DIGEST)
    async def _digest(self, job: Job, week: str) -> None:
        services = self.services
        for admin in (await services.people.roster(services.settings.admins)).people:
            card = await self._first_page(admin, await language_for(services, admin))
            if card.quotes:
                await notify_now(services, admin.dm, card, once=f"digest:{week}")

    async def _first_page(self, person: Person, language: Language) -> Card:
        board = GapBoard(self.services, person)
        page, behind = await board.fresh_page(PAGE_SIZE)
        return cards.list_card(page, await board.documents(), language, behind)

    @on_click("gaps", "gap documents")
    async def _turn(self, press: Press) -> Reaction:
        board, (number, _) = GapBoard(self.services, press.person), page_wanted(press.click.value)
        documents = await board.documents()
        if press.click.action == "gap documents":
            return Reaction(card=cards.documents_card(documents, number, press.language))
        page = await board.page(number, PAGE_SIZE)
        return Reaction(card=cards.list_card(page, documents, press.language))

    @on_click(*LOOKING, *CHANGING)
    async def _press(self, press: Press) -> Reaction:
        services, language, action = self.services, press.language, press.click.action
        number, subject = page_wanted(press.click.value)
        id, back, team = cards.gap_meant(subject)
        board = GapBoard(services, press.person)
        gap = await board.get(id)
        if action == "gap answered":
            inputs = (press.click.inputs.get(n, "") for n in ("collection", "question", "text"))
            await board.answer(id, *(str(text).strip() for text in inputs))
            gap = await board.get(id)
        elif action == "reopen gap":
            gap = await board.reopen(id)
        elif action != "show gap" and gap.state != "open":
            return Reaction(learning.GAP_CLOSED(language), cards.gap_card(gap, language, back))
        elif action == "dismiss gap":
            gap = await board.dismiss(id)
        elif action == "gap assigned":
            gap = await board.assign(id, team)
        elif action == "answer gap":
            writable = await insist_on_author(services, press.person)
            collection = gap.collection if gap.collection in writable else writable[0]
            return Reaction(card=cards.answering_card(gap, collection, language, back))
        elif action == "assign gap":
            if not (teams := topics_on(services, press.person.platform)):
                raise Refusal(learning.NO_TEAMS)
            return Reaction(card=cards.assigning_card(gap, teams, language, back))
        return Reaction(card=cards.gap_card(gap, language, back, number))
