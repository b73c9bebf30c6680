"""Searches before the first model call, so that the ordinary question needs no second."""

import asyncio
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.messages.content import create_image_block

from agent.answering.answer import without_reasoning
from agent.event_loop import in_thread_if_long
from agent.markdown.citations import without_citations
from agent.middleware.base import CallModel, Middleware, Request, Response, length_of, turn_of
from agent.middleware.situation import situation
from agent.tools.documents import shows_a_table
from agent.turn import Turn
from config.settings import Settings
from config.texts import answers

LEADING = 3


class FirstLook(Middleware):
    """Puts this turn's passages into each model call, and none of them into the checkpoint."""

    def __init__(self, settings: Settings, prompts: Mapping[str, str], for_a_model: bool) -> None:
        self._prompts = prompts
        self._zone, self._for_a_model = settings.timezone, for_a_model
        self._offices = {
            collection: " and ".join(
                n for n, o in settings.offices.items() if collection in o.collections
            )
            for collection in settings.collections
        }

    async def awrap_model_call(self, request: Request, handler: CallModel) -> Response:
        turn, messages = turn_of(request), request.messages
        asked = max(i for i, message in enumerate(messages) if isinstance(message, HumanMessage))
        earlier = await in_thread_if_long(
            length_of(messages[:asked]), lambda: [*map(_settled, messages[:asked])]
        )
        if turn.evidence.first_look is None:
            turn.evidence.offices = self._offices
            found, columns = await asyncio.gather(
                _look(turn, earlier, resumed=asked + 1 < len(messages)), self._columns(turn)
            )
            turn.evidence.first_look = "\n".join(filter(None, [found, *self._last_words(turn)]))
            turn.evidence.situation = situation(turn, self._zone, columns)
        question = _with_material(messages[asked], turn)
        since = [_with_results(message, turn) for message in messages[asked + 1 :]]
        return await handler(request.override(messages=[*earlier, question, *since]))

    def _last_words(self, turn: Turn) -> Iterator[str]:
        """After many passages, a small model heeds only what stands next to the question."""
        if turn.evidence.passages and turn.language == "zh":
            yield self._prompts["in_chinese"]
        if _leads_with_rows(turn):
            yield self._prompts["tables"]

    async def _columns(self, turn: Turn) -> list[str]:
        wanted = self._for_a_model and not turn.is_small_talk
        return await turn.reports.columns() if turn.reports and wanted else []


async def _look(turn: Turn, earlier: Sequence[AnyMessage], resumed: bool) -> str:
    # A resumed run has looked already, and came here for the result of its paused call.
    if resumed or turn.is_small_talk:
        return ""
    turn.state.draft.doing(answers.SEARCHING(turn.language))
    collections = turn.clearance.searchable - turn.elsewhere
    found = [await turn.search(turn.query or turn.question, collections, _exchanges(earlier))]
    if turn.released:
        found += [
            "Released to this person earlier:",
            turn.evidence.add(turn.released, released=True),
        ]
    if turn.attached:
        found += [
            "From the files sent in this conversation:",
            turn.evidence.add(turn.attached),
        ]
    return "\n".join(found)


def _leads_with_rows(turn: Turn) -> bool:
    best = [*turn.evidence.found[:LEADING], *turn.attached[:LEADING]]
    return not turn.clearance.outsider and any(p.partial and shows_a_table(p) for p in best)


def _exchanges(messages: Sequence[AnyMessage]) -> list[str]:
    """Question, answer, question, answer."""
    texts: list[str] = []
    for message in messages:
        if isinstance(message, HumanMessage):
            texts += [message.text.rpartition("</thread>")[2].strip(), ""]
        elif isinstance(message, AIMessage) and texts:
            texts[-1] = message.text
    return texts


def _settled(message: AnyMessage) -> AnyMessage:
    """An earlier answer's numbers would point at this turn's passages."""
    if isinstance(message, AIMessage):
        text = without_citations(without_reasoning(message.text))
        return message.model_copy(update={"content": text})
    return message


def _with_material(question: AnyMessage, turn: Turn) -> AnyMessage:
    text = str(question.text)
    if passages := turn.evidence.first_look:
        text = f"<search_results>\n{passages}\n</search_results>\n\n{text}"
    images = [
        create_image_block(base64=b64encode(image.content).decode(), mime_type=image.media_type)
        for image in turn.images
    ]
    content = [*images, {"type": "text", "text": text}] if images else text
    return question.model_copy(update={"content": content})


def _with_results(message: AnyMessage, turn: Turn) -> AnyMessage:
    if isinstance(message, ToolMessage) and message.tool_call_id in turn.evidence.by_call:
        return message.model_copy(update={"content": turn.evidence.by_call[message.tool_call_id]})
    return message
