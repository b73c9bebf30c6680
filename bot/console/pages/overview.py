"""How the bot is doing, and what remains to be set up."""

from collections.abc import AsyncIterator
from functools import partial

from aiohttp import web

from bot.chat.protocol import Check
from bot.console.background import Work
from bot.console.charts import plot
from bot.console.measures import measure, measures
from bot.console.rendering import address
from bot.console.visit import Route, Visit
from bot.features.admin.diagnosis import diagnose_running
from bot.store.checks import kept_questions
from bot.store.figures import TurnFilter, anyone_has_asked
from config.base import PLAYGROUND
from config.texts import Text
from config.texts.console import overview as texts

DOCTOR = "diagnosis"


async def overview(visit: Visit) -> web.Response:
    if not visit.role.admin:
        return visit.back(to=address("/questions"))
    services, (period, wanted) = visit.services, _filters(visit)
    whole, parts = await measure(services, period, wanted)
    async with services.database() as db:
        in_use, has_checks = await anyone_has_asked(db), bool(await kept_questions(db))
    doctor: Work[list[Check]] = visit.background[DOCTOR]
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
    return await visit.page(
        "overview",
        t=texts,
        period=period,
        wanted=wanted,
        parts=parts,
        figures=[(m, m.of(whole), plot(list(map(m.of, parts)))) for m in measures(services)],
        steps=steps,
        doctor=doctor,
        unfolded=not in_use or bool(visit.optional("setup")),
    )


async def export(visit: Visit) -> web.StreamResponse:
    (_, parts), columns = await measure(visit.services, *_filters(visit)), measures(visit.services)

    def heading(label: Text, unit: Text | str = "") -> str:
        unit = unit(visit.language) if isinstance(unit, Text) else unit
        return f"{label(visit.language)} ({unit})" if unit else label(visit.language)

    async def rows() -> AsyncIterator[list[list[object]]]:
        yield [[heading(texts.FROM), *(heading(m.label, m.unit) for m in columns)]]
        for part in parts:
            values = (column.of(part) for column in columns)
            yield [[part.start, *(value and round(value, 4) for value in values)]]

    return await visit.spreadsheet("overview", rows())


async def run_doctor(visit: Visit) -> web.Response:
    visit.background[DOCTOR].start(partial(diagnose_running, visit.services))
    return visit.back(to=address(setup=1))


def _filters(visit: Visit) -> tuple[str, TurnFilter]:
    period, collection = visit.optional("period"), visit.optional("collection")
    wanted = TurnFilter(visit.optional("office"), collection * (collection in visit.unrestricted))
    return period if period in texts.PERIODS else "month", wanted


ROUTES = (
    Route("GET", "/", overview, experts=True),
    Route("GET", "/overview.csv", export),
    Route("POST", "/doctor", run_doctor),
)
