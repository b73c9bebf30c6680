"""Follows a model's reply as it streams, and judges how it ends."""

import json
import re
from collections import defaultdict

from langchain_core.messages import AIMessageChunk, UsageMetadata
from langchain_core.messages.ai import add_usage
from langchain_core.outputs import ChatGenerationChunk

from agent.answering.answer import REASONING_TAG, without_reasoning
from agent.providers.failures import (
    BadReply,
    CutShort,
    EmptyReply,
    EndlessReply,
    FilteredReply,
    MalformedToolCall,
    UnfinishedReply,
)

MOST_CHARACTERS = 1_000_000
MOST_CHUNKS = 100_000

# Where LangChain's integrations put the finish reason, and what providers call each ending.
_REASON_KEYS = (
    "normalized_finish_reason",
    "finish_reason",
    "stop_reason",
    "stopReason",
    "done_reason",
)
_COMPLETE = re.compile(r"stop\w*|end_turn|tool_(calls?|use)|function_call|eos\w*|completed?")
_OUT_OF_TOKENS = re.compile(r"(model_)?length|max_tokens|context_exceeded")
_FILTERED = re.compile(r"content_filter\w*|refusal|safety|sensitive")


class StreamedReply:
    def __init__(self) -> None:
        self.usage: UsageMetadata | None = None
        self._texts: list[str] = []
        self._arguments: defaultdict[object, list[str]] = defaultdict(list)
        self._ids: dict[int | None, str | None] = {}
        self._reason = ""
        self._characters = self._chunks = 0
        self._reasoning = False
        self._tail = ""

    @property
    def is_finished(self) -> bool:
        return bool(_COMPLETE.fullmatch(self._reason))

    def add(self, chunk: ChatGenerationChunk) -> bool:
        """Returns whether it took the answer or a tool call further."""
        message = chunk.message
        assert isinstance(message, AIMessageChunk)
        about = {**(chunk.generation_info or {}), **message.response_metadata}
        if reason := next(filter(None, map(about.get, _REASON_KEYS)), None):
            self._note_ending(str(reason).lower(), about)
        if message.usage_metadata:
            self.usage = add_usage(self.usage, message.usage_metadata)
        for call in message.tool_call_chunks:
            # Some servers give every call the same index, or none, so a new id begins a new call.
            id = self._ids[call["index"]] = call["id"] or self._ids.get(call["index"])
            self._arguments[call["index"], id].append(call["args"] or "")
            self._characters += len(call["args"] or "")
        text = str(message.text)
        self._characters += len(text)
        self._chunks += 1
        if self._characters > MOST_CHARACTERS or self._chunks > MOST_CHUNKS:
            raise EndlessReply
        return self._add_text(text) or bool(message.tool_call_chunks)

    def _note_ending(self, reason: str, about: dict[str, object]) -> None:
        # LangChain's "other" covers both a server's own word for success, and its failures.
        self._reason = str(about.get("finish_reason")).lower() if reason == "other" else reason

    def _add_text(self, text: str) -> bool:
        if text:
            self._texts.append(text)
            recent = self._tail + text  # A tag may be split between chunks.
            for tag in REASONING_TAG.finditer(recent):
                self._reasoning = not tag["closing"]
            self._tail = recent[-len("</reasoning") :]
        return bool(text.strip()) and not self._reasoning

    def fault(self, needs_reason: bool) -> BadReply | None:
        """Why the reply, which has ended, is no complete answer."""
        written = without_reasoning("".join(self._texts))
        if _OUT_OF_TOKENS.fullmatch(self._reason):
            return CutShort("" if self._arguments else written)
        if _FILTERED.fullmatch(self._reason):
            return FilteredReply()
        if (self._reason or needs_reason) and not self.is_finished:
            return UnfinishedReply()
        # LangChain would complete half-written arguments, and the tool would run with them.
        if not all(_is_object("".join(parts)) for parts in self._arguments.values()):
            return MalformedToolCall()
        return None if written or self._arguments else EmptyReply()


def _is_object(arguments: str) -> bool:
    try:
        return isinstance(json.loads(arguments or "{}", strict=False), dict)
    except ValueError:
        return False
