"""Limits how long a tool may take and how much it may say."""

import asyncio
from typing import Any

from langchain.agents.middleware import ToolCallRequest
from langchain_core.messages import ToolMessage

from agent.middleware.base import CallTool, Middleware, ToolResult, turn_of
from config.tools import ToolSettings


class ToolBounds(Middleware):
    def __init__(self, settings: ToolSettings) -> None:
        self.settings = settings

    async def awrap_tool_call(self, request: ToolCallRequest, handler: CallTool) -> ToolResult:
        deadline = turn_of(request).state.deadline
        async with asyncio.timeout(self.settings.timeout), asyncio.timeout_at(deadline):
            result = await handler(request)
        if not isinstance(result, ToolMessage):
            return result
        text, limit = _as_text(result), self.settings.result_characters
        if len(text) > limit:
            text = f"{text[:limit]}\n[Cut short: {len(text) - limit:,} more characters.]"
        # Only text is kept, since an artifact or an image would reach the checkpoint unmasked.
        return result.model_copy(update={"content": text or "(No text.)", "artifact": None})


def _as_text(result: ToolMessage) -> str:
    """Each block on lines of its own. Of a file or an image, only its address can be kept."""
    blocks = [result.content] if isinstance(result.content, str) else result.content
    return "\n\n".join(filter(None, map(_block_text, blocks)))


def _block_text(block: str | dict[str, Any]) -> str:
    if isinstance(block, str):
        return block
    if "text" in block:
        return str(block["text"])
    return str(block.get("url") or f"[Left out: {block.get('mime_type') or block.get('type')}]")
