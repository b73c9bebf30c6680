"""A run that stopped at a tool call, and how it is taken out of its conversation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self
from uuid import uuid4

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolCall, ToolMessage


@dataclass(frozen=True)
class PausedCall:
    tool: str
    args: dict[str, Any]
    messages: Sequence[AnyMessage]
    """The conversation up to here, with this call alone unanswered."""

    @classmethod
    def at(cls, call: ToolCall, messages: Sequence[AnyMessage]) -> Self:
        others = [other for other in unanswered_calls(messages) if other["id"] != call["id"]]
        closed = [close(other, "This call is handled separately.") for other in others]
        return cls(call["name"], call["args"], [*messages, *closed])

    @classmethod
    def typed(cls, question: str, tool: str, args: dict[str, Any]) -> Self:
        """A call that a person asked for outright, with no model involved."""
        call = ToolCall(name=tool, args=args, id=f"call_{uuid4().hex}")
        return cls(tool, args, [HumanMessage(question), AIMessage("", tool_calls=[call])])


def unanswered_calls(messages: Sequence[AnyMessage]) -> list[ToolCall]:
    answered = set()
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            return [call for call in message.tool_calls if call["id"] not in answered]
        if isinstance(message, ToolMessage):
            answered.add(message.tool_call_id)
    return []


def close(call: ToolCall, result: str) -> ToolMessage:
    return ToolMessage(result, tool_call_id=call["id"], name=call["name"])


def with_arguments(messages: Sequence[AnyMessage], args: dict[str, Any]) -> list[AnyMessage]:
    """The same paused run, as if the model had made its call with these arguments."""
    waiting = unanswered_calls(messages)
    index, last = [(i, m) for i, m in enumerate(messages) if isinstance(m, AIMessage)][-1]
    calls = [{**call, "args": args} if call in waiting else call for call in last.tool_calls]
    edited = last.model_copy(update={"tool_calls": calls})
    return [*messages[:index], edited, *messages[index + 1 :]]


@dataclass(frozen=True)
class Fork:
    """The private thread on which a paused call waits: one of those that a turn has made."""

    turn: str
    number: int = 0

    @property
    def thread(self) -> str:
        return f"fork:{self.turn}:{self.number}"

    @classmethod
    def of_thread(cls, thread: str) -> Self | None:
        found = re.match(r"fork:([^:]+):(\d+)", thread)
        return cls(found[1], int(found[2])) if found else None
