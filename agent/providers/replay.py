"""The conversation in the form that every provider takes, whichever model wrote it."""

from collections.abc import Sequence

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolCall,
    ToolMessage,
    merge_message_runs,
)

from agent.answering.answer import without_reasoning


def replayable(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """With no reasoning, and with roles that alternate, as some chat templates demand.

    Anthropic refuses a thinking block once the system prompt, the tools or an earlier message has
    changed, and ours change from call to call. It accepts a conversation that has none.
    """
    said: list[BaseMessage] = []
    for message in (_plain(m) if isinstance(m, AIMessage) else m for m in messages):
        if isinstance(message, HumanMessage) and said and isinstance(said[-1], ToolMessage):
            said.append(AIMessage("(No answer.)"))
        if not isinstance(message, AIMessage) or message.content or message.tool_calls:
            said.append(message)
    return merge_message_runs(said, chunk_separator="\n\n")


def _plain(reply: AIMessage) -> AIMessage:
    # An unreadable call has a result too, which must not be left without its call.
    unreadable = [
        ToolCall(name=call["name"] or "unknown", args={}, id=call["id"])
        for call in reply.invalid_tool_calls
        if call["id"]
    ]
    return AIMessage(
        without_reasoning(reply.text),
        tool_calls=[*reply.tool_calls, *unreadable],
        # Where some providers sign their calls. Its copy of the calls has no approver's edits.
        additional_kwargs={k: v for k, v in reply.additional_kwargs.items() if k != "tool_calls"},
    )
