"""The model of last resort: it quotes."""

from collections.abc import Mapping, Sequence
from typing import Any, Self
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.runtime import get_runtime

from agent.answering.quoted import Quoted
from agent.markdown.links import as_markdown
from agent.phrases.person_requests import only_asks_for_a_person
from agent.phrases.report_requests import month_requested
from agent.phrases.small_talk import asks_for_summary, is_greeting, is_yes_or_no
from agent.quoting.quotations import cited, quote, shortened
from agent.quoting.replies import reply_to
from agent.tools.documents import DOCUMENT_TOOLS
from agent.tools.report_source import Briefing
from agent.tools.search import SEARCH_KNOWLEDGE, SEARCH_RESTRICTED
from agent.tools.usage_report import USAGE_REPORT, may_report
from agent.turn import Turn
from config.collections import Collection
from config.texts import Text, answers, helpdesk, reports
from config.texts.agent import TOOL_FAILED

MOST_ADVICE = 2
OWN_TOOLS = (SEARCH_KNOWLEDGE, SEARCH_RESTRICTED, USAGE_REPORT, *DOCUMENT_TOOLS)


class QuotingModel(BaseChatModel):
    """Quotes what answers the question, or calls for the report that is wanted."""

    collections: Mapping[str, Collection]
    note: Text | None = None
    """Why it answers in place of a real model."""

    @property
    def _llm_type(self) -> str:
        return "quoting"

    def bind_tools(self, tools: Sequence[Any], **kwargs: Any) -> Self:
        return self

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise NotImplementedError("The agent runs asynchronously.")

    async def _agenerate(
        self, messages: list[BaseMessage], *args: Any, **kwargs: Any
    ) -> ChatResult:
        turn = get_runtime(Turn).context
        if self.note and self.note not in turn.state.notes:
            turn.state.notes.append(self.note)
        last, turn.state.quoted = messages[-1], Quoted("answer")
        if isinstance(last, ToolMessage) and turn.state.permit and last.name not in OWN_TOOLS:
            # An approved tool has run, and the asker must learn what came of it.
            lead = TOOL_FAILED if last.status == "error" else answers.TOOL_SAID
            reply = AIMessage(
                f"{lead(turn.language, tool=last.name)}\n\n{quote(shortened(last.text))}"
            )
        elif released := turn.evidence.just_released:
            quotes = (cited(passage, passage.text, turn) for passage in released)
            reply = AIMessage("\n\n".join([answers.QUOTING(turn.language), *quotes]))
        else:
            reply = await self._reply(turn, messages)
        return ChatResult(generations=[ChatGeneration(message=reply)])

    async def _reply(self, turn: Turn, messages: Sequence[BaseMessage]) -> AIMessage:
        first_call = isinstance(messages[-1], HumanMessage)
        if first_call and turn.is_small_talk:
            text = answers.GREETING if is_greeting(turn.question) else answers.WELCOME
            return _remark(text, turn)
        if first_call and only_asks_for_a_person(turn.question):
            return _remark(helpdesk.OF_COURSE if turn.has_experts else helpdesk.NO_EXPERTS, turn)
        if first_call and is_yes_or_no(turn.question):
            return _remark(answers.NOTED, turn)
        if first_call and asks_for_summary(turn.question, bool(turn.background)):
            return _remark(answers.CANNOT_SUMMARISE, turn)
        if turn.reports and turn.reports.briefing:
            return AIMessage(_advice(turn.reports.briefing, turn))
        month = month_requested(turn.question)
        if first_call and month is not None and may_report(turn):
            turn.state.quoted = None  # A real model may be back for the next step.
            return _call(USAGE_REPORT, month=month)
        earlier = [m.text for m in messages if isinstance(m, HumanMessage)][:-1]
        asked_before = "".join(earlier[-1:]).rpartition("</thread>")[2]
        said, turn.state.quoted = await reply_to(turn, asked_before, self.collections)
        offer = turn.state.quoted.offer
        return AIMessage(said, response_metadata=offer.metadata if offer else {})


def _remark(text: Text, turn: Turn) -> AIMessage:
    turn.state.quoted = Quoted("remark")
    return AIMessage(text(turn.language))


def _call(tool: str, **args: str) -> AIMessage:
    return AIMessage("", tool_calls=[{"name": tool, "args": args, "id": f"call_{uuid4().hex}"}])


def _advice(briefing: Briefing, turn: Turn) -> str:
    """What goes under a report's figures."""
    quotes = [
        f"**{as_markdown(concern.figure)}**\n\n{cited(passage, shortened(passage.text), turn)}"
        for passage, concern in list(briefing.advice.items())[:MOST_ADVICE]
    ]
    lead = reports.ADVICE if quotes else reports.OTHER_MONTHS
    return "\n\n".join([lead(turn.language), *quotes])
