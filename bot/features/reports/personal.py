"""The reports of the person whose turn it is, and how one starts without a model's choice."""

from agent.checkpoints.paused import Fork, PausedCall
from agent.clearance import Label
from agent.tools.report_source import Briefing
from agent.tools.usage_report import USAGE_REPORT
from bot.desk.context import MessageContext, Resumption
from bot.desk.services import Services
from bot.features.reports.figures import figures_from
from bot.features.reports.report import Report, report_on
from bot.features.reports.usage import history_at_once, usage_of
from config.language import Language


class PersonalReports:
    def __init__(self, services: Services, context: MessageContext) -> None:
        self._services = services
        self._context = context
        self.allowed = not context.person.profile.outsider
        self.report: Report | None = None
        self.briefing: Briefing | None = None

    async def prepare(self, month: str) -> Briefing:
        services, context = self._services, self._context
        report = await self._report_on(month)
        briefing = report.briefing()
        # A model that compares months asks for several. The card shows the first with records.
        if self.report is None or not self.report.takes_advice:
            self.report, self.briefing = report, briefing
            if context.incoming.resume:
                # A resumed run leaves only its answer in the DM, and follow-ups need the figures.
                await services.agent.remember(
                    context.place.conversation, ["report", briefing.figures]
                )
        return briefing

    async def figure(self, name: str, month: str) -> str:
        return (await self._report_on(month)).only(name).briefing().figures

    async def columns(self) -> list[str]:
        services, context = self._services, self._context
        if not (self.allowed and context.place.direct):
            return []
        history = await history_at_once(services, context.person)
        if not history.months:
            return []
        latest = figures_from(history, max(history.months), context.language)
        return [field.label for field in latest.fields]

    async def _report_on(self, month: str) -> Report:
        services, context = self._services, self._context
        if not (self.allowed and context.place.direct):
            raise PermissionError("A report goes to an employee's DM, and nowhere else.")
        usage = await usage_of(services, context.person)
        return report_on(usage, month, services.settings.name, context.language)


async def park_report(
    services: Services, fork: Fork, question: str, month: str, language: Language
) -> Resumption:
    """A run that stands at its call of `usage_report`, for a turn in the DM to carry on."""
    await services.agent.park(fork, PausedCall.typed(question, USAGE_REPORT, {"month": month}))
    return Resumption(fork, Label(), language)
