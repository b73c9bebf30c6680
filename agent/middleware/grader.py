"""Lets a model judge what each search found."""

import asyncio
import logging
import re
from collections.abc import Sequence
from functools import partial

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, SystemMessage

from agent.answering.answer import without_reasoning
from agent.answering.evidence import Evidence
from agent.masking.masker import Masker
from agent.middleware.base import CallModel, Middleware, Request, Response, turn_of
from knowledge.results import Passage

log = logging.getLogger(__name__)


class Grader(Middleware):
    def __init__(self, model: BaseChatModel, prompt: str, masker: Masker) -> None:
        self.model = model
        self.prompt = prompt
        self.masker = masker

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        turn = turn_of(request)
        turn.state.grade = partial(self._grade, turn.state.deadline)
        return await handler(request)

    async def _grade(
        self, deadline: float | None, question: str, passages: Sequence[Passage]
    ) -> list[Passage] | None:
        numbered = Evidence()
        asked = self.masker.mask_documents(f"{numbered.add(passages)}\n\n{question}")
        try:
            async with asyncio.timeout_at(deadline):
                reply = await self.model.ainvoke(
                    [SystemMessage(self.prompt), HumanMessage(asked)],
                    {"metadata": {"lc_source": "grading"}},
                )
        except Exception:
            return None  # The meter has logged it.
        if not (verdict := re.search(r"\[[\d,\s]{0,200}\]", without_reasoning(reply.text))):
            log.warning("The grader gave no list of passages")
            return None
        by_number = {numbered.number_of(passage): passage for passage in passages}
        chosen = dict.fromkeys(map(int, re.findall(r"\d+", verdict[0])))
        return [by_number[number] for number in chosen if number in by_number]
