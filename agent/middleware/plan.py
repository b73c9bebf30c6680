"""A to-do plan for a question of many steps, which the asker can watch."""

from typing import Any

from langchain.agents.middleware import TodoListMiddleware, ToolCallRequest
from langgraph.types import Command

from agent.middleware.base import CallTool, ToolResult, turn_of
from agent.turn import Turn

MARKS = {"completed": "✓", "in_progress": "→", "pending": "○"}
MOST_SHOWN = 8
STEP_LENGTH = 60


class Plan(TodoListMiddleware[Turn, Any]):
    def __init__(self, prompt: str) -> None:
        super().__init__(system_prompt=prompt, tool_description="Write or update the plan.")

    async def awrap_tool_call(self, request: ToolCallRequest, handler: CallTool) -> ToolResult:
        result = await handler(request)
        if request.tool in self.tools and isinstance(result, Command) and result.update:
            steps = (
                f"{MARKS[todo['status']]} {' '.join(todo['content'].split())[:STEP_LENGTH]}"
                for todo in result.update["todos"][:MOST_SHOWN]
            )
            draft = turn_of(request).state.draft
            draft.plan = "  ".join(steps)
            draft.doing("")
        return result
