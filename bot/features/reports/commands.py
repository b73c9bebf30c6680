"""The `report`, `subscribe` and `unsubscribe` commands."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from agent.agent import Outcome
from agent.checkpoints.paused import Fork
from agent.phrases.months import Month, is_nearly_a_month, month_meant
from agent.turn import Turn
from bot.chat.cards import Card
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature
from bot.features.reports.alerts import alert_admins
from bot.features.reports.call import park_report
from bot.features.reports.personal import PersonalReports
from bot.features.reports.records.database import DatabaseDown
from bot.features.reports.records.source import check_records
from bot.features.reports.subscriptions import send_due, subscribe, unsubscribe
from bot.turns.run import run_turn
from config.errors import SetupError
from config.texts import commands, reports
from config.workspace import Workspace

log = logging.getLogger(__name__)


class Reports(Feature):
    def commands(self) -> Sequence[Command]:
        return (
            Command(
                reports.REPORT_USAGE,
                self._report,
                reports.REPORT_HELP,
                takes=self._names_a_month,
                nearly_takes=is_nearly_a_month,
                hint=commands.WHICH_MONTH,
                private=True,
            ),
            Command(reports.SUBSCRIBE_USAGE, self._subscribe, reports.SUBSCRIBE_HELP, private=True),
            Command(reports.UNSUBSCRIBE_USAGE, self._unsubscribe, reports.UNSUBSCRIBE_HELP),
        )

    async def prepare_turn(self, context: MessageContext, turn: Turn) -> Turn:
        return replace(turn, reports=PersonalReports(self.services, context))

    async def decorate_answer(
        self, context: MessageContext, turn: Turn, outcome: Outcome, card: Card
    ) -> Card:
        report = turn.reports.report if isinstance(turn.reports, PersonalReports) else None
        return report.around(card) if report else card

    async def check_settings(self, workspace: Workspace) -> None:
        try:
            await check_records(workspace)
        except DatabaseDown as error:
            log.warning("%s", error)

    async def settings_changed(self) -> None:
        await self.check_settings(self.services.workspace)

    async def watch(self) -> None:
        # A changed file is read here, before anyone has to wait for it.
        if self.services.settings.reports.records:
            try:
                await alert_admins(self.services, await check_records(self.services.workspace))
            except SetupError as error:
                await alert_admins(self.services, error)

    async def tick(self) -> None:
        await send_due(self.services)

    def _names_a_month(self, rest: str) -> bool:
        return not rest or month_meant(rest, Month.of(self.services.now())) is not None

    async def _report(self, context: MessageContext, month: str) -> None:
        if context.person.profile.outsider:
            await context.say(reports.NOT_FOR_GUESTS)
            return
        fork = Fork(context.job.id)
        resume = await park_report(
            self.services, fork, context.message.text, month, context.language
        )
        incoming = replace(context.incoming, resume=resume)
        await run_turn(self.services, replace(context, incoming=incoming))

    async def _subscribe(self, context: MessageContext, _: str) -> None:
        if context.person.profile.outsider:
            await context.say(reports.NOT_FOR_GUESTS)
        elif first := await subscribe(self.services, context):
            await context.say(reports.SUBSCRIBED, month=first.name(context.language))
        else:
            await context.say(reports.ALREADY_SUBSCRIBED)

    async def _unsubscribe(self, context: MessageContext, _: str) -> None:
        ended = await unsubscribe(self.services, context.person)
        await context.say(reports.UNSUBSCRIBED if ended else reports.NOT_SUBSCRIBED)
