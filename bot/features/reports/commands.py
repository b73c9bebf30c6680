"""The `report` command, and the report under an answer."""

import logging
from dataclasses import replace

from agent.agent import Outcome
from agent.checkpoints.paused import Fork
from agent.phrases.months import Month, is_nearly_a_month, month_meant
from agent.turn import Turn
from bot.chat.cards import Card
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, Refusal, on_command
from bot.desk.services import Services
from bot.features.reports.personal import PersonalReports, park_report
from bot.features.reports.records.database import DatabaseDown
from bot.features.reports.records.source import check_records
from bot.features.reports.usage import alert_admins
from bot.turns.run import run_turn
from config.errors import SetupError
from config.texts import commands, reports
from config.workspace import Workspace

log = logging.getLogger(__name__)


def _names_a_month(services: Services, rest: str) -> bool:
    return not rest or month_meant(rest, Month.of(services.now())) is not None


class Reports(Feature):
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

    @on_command(
        Command(
            reports.REPORT_USAGE,
            reports.REPORT_HELP,
            takes=_names_a_month,
            nearly_takes=lambda _, rest: is_nearly_a_month(rest),
            hint=commands.WHICH_MONTH,
            private=True,
        )
    )
    async def _report(self, context: MessageContext, month: str) -> None:
        if context.person.profile.outsider:
            raise Refusal(reports.NOT_FOR_GUESTS)
        fork, question = Fork(context.job.id), context.message.text
        resume = await park_report(self.services, fork, question, month, context.language)
        incoming = replace(context.incoming, resume=resume)
        await run_turn(self.services, replace(context, incoming=incoming))
