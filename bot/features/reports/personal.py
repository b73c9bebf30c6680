"""The reports of the person whose turn it is."""

from agent.tools.report_source import Briefing
from bot.desk.context import MessageContext
from bot.desk.services import Services
from bot.features.reports.figures import figures_from
from bot.features.reports.report import Report, report_on
from bot.features.reports.usage import history_at_once, usage_of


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
        return [
            f.label for f in figures_from(history, max(history.months), context.language).fields
        ]

    async def _report_on(self, month: str) -> Report:
        services, context = self._services, self._context
        if not (self.allowed and context.place.direct):
            raise PermissionError("A report goes to an employee's DM, and nowhere else.")
        usage = await usage_of(services, context.person)
        return report_on(usage, month, services.settings.name, context.language)
