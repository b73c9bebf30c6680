"""How the bot is doing, and what remains to be set up."""

from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from bot.chat.protocol import Check
from bot.console.background_work import BackgroundWork
from bot.console.charts import plot
from bot.console.overview_figures import overview_figures, period_totals
from bot.console.page_context import PageContext, route
from bot.console.rendering import address
from bot.features.admin.diagnosis import diagnose_running
from bot.store.kept_questions import KeptQuestion
from bot.store.turn_sums import TurnFilter, anyone_has_asked
from config.base import PLAYGROUND
from config.texts import Text
from config.texts.console import overview as texts

DOCTOR = "diagnosis"


@route("GET", "/", experts=True)
async def overview(context: PageContext) -> web.Response:
    if not context.role.admin:
        return context.back(to=address("/questions"))
    services, (period, wanted) = context.services, _filters(context)
    whole, parts = await period_totals(services, period, wanted)
    async with services.database() as db:
        in_use, has_checks = await anyone_has_asked(db), bool(await KeptQuestion.having(db))
    doctor: BackgroundWork[list[Check]] = context.background[DOCTOR]
    if not (in_use or doctor.task):
        doctor.start(partial(diagnose_running, services))
    indexed, settings = (await services.knowledge.state()).documents, services.settings
    steps = {
        texts.STEP_DOCUMENTS: all(map(indexed.get, settings.collections)),
        texts.STEP_MODEL: bool(settings.model or settings.platform_models),
        texts.STEP_PLATFORM: bool(services.chats.keys() - {PLAYGROUND}),
        texts.STEP_EXPERTS: all(settings.collections[n].experts for n in settings.open_collections),
        texts.STEP_QUESTION: in_use,
        texts.STEP_CHECKS: has_checks,
    }
    return await context.page(
        "overview",
        t=texts,
        period=period,
        wanted=wanted,
        parts=parts,
        figures=[
            (m, m.of(whole), plot(list(map(m.of, parts)))) for m in overview_figures(services)
        ],
        steps=steps,
        doctor=doctor,
        unfolded=not in_use or bool(context.optional("setup")),
    )


@route("GET", "/overview.csv")
async def export(context: PageContext) -> web.StreamResponse:
    _, parts = await period_totals(context.services, *_filters(context))
    columns = overview_figures(context.services)

    def heading(label: Text, unit: Text | str = "") -> str:
        unit = unit(context.language) if isinstance(unit, Text) else unit
        return f"{label(context.language)} ({unit})" if unit else label(context.language)

    async def rows() -> AsyncIterator[list[list[object]]]:
        yield [[heading(texts.FROM), *(heading(m.label, m.unit) for m in columns)]]
        for part in parts:
            values = (column.of(part) for column in columns)
            yield [[part.start, *(value and round(value, 4) for value in values)]]

    return await context.spreadsheet("overview", rows())


@route("POST", "/doctor")
async def run_doctor(context: PageContext) -> web.Response:
    context.background[DOCTOR].start(partial(diagnose_running, context.services))
    return context.back(to=address(setup=1))


def _filters(context: PageContext) -> tuple[str, TurnFilter]:
    period, collection = context.optional("period"), context.optional("collection")
    wanted = TurnFilter(
        context.optional("office"), collection * (collection in context.unrestricted)
    )
    return period if period in texts.PERIODS else "month", wanted
