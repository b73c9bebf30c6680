"""Questions that went badly: why, what mends them, and whether it did."""

from aiohttp import web

from agent.answering.evidence import location
from bot.console.curating import marked
from bot.console.trying import try_question
from bot.console.visit import Route, Visit
from bot.store.audit import documents_of
from config.texts.console import questions as texts

LONGEST_QUESTION = 1000


async def ask_again(visit: Visit) -> web.Response:
    question, office = visit.required("question", LONGEST_QUESTION), visit.optional("office", 200)
    trial = await try_question(visit, question, office)
    evidence, answer = trial.turn.evidence, trial.answer
    ours = list(filter(trial.turn.clearance.is_for_everyone, evidence.passages))
    scores = {(p.source, p.text): p.score for p in evidence.found}
    return await visit.page(
        "trial",
        t=texts,
        question=question,
        office=office,
        answer=answer,
        notes=trial.turn.state.notes,
        understood=evidence.understood,
        shown=[(p, location(p, visit.language), scores.get((p.source, p.text))) for p in ours],
        right=documents_of(filter(trial.turn.clearance.is_for_everyone, answer.sources)),
        visible=await visit.visible(documents_of(ours)),
        outdated=marked(visit, "outdated"),
    )


ROUTES = (Route("POST", "/questions/try", ask_again, experts=True),)
