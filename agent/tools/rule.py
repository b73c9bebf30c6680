"""When a tool may run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.tools import BaseTool

from agent.turn import Turn
from config.texts import Text, answers


@dataclass(frozen=True)
class ToolRule:
    tool: BaseTool
    activity: Text = answers.USING_TOOL
    """What the asker sees while it runs."""
    available: Callable[[Turn], bool] = lambda turn: not turn.clearance.outsider
    handed_over: Callable[[Turn, Mapping[str, Any]], bool] | None = None
    """Whether this call must leave the conversation, for an approval or for the asker's DM."""
    gated: bool = False
    """Every call needs an approval."""
    confirmed: bool = False
    """Every call needs the asker's click."""
    outbound: bool = False
    """Its arguments leave Askdesk."""
    side_effects: bool = False

    @property
    def repeatable(self) -> bool:
        """Whether a failed call may be tried again. Only a service's failure may pass."""
        return self.outbound and not (self.side_effects or self.gated)

    @property
    def may_pause(self) -> bool:
        return self.gated or self.confirmed or self.handed_over is not None

    def offered(self, turn: Turn) -> bool:
        if self.confirmed:  # `OwnWords` keeps what the conversation has seen out of its calls.
            return self.available(turn) and turn.may_ask
        # An approver reads a call's arguments, so a gated tool is a way out too.
        if (self.outbound or self.gated) and turn.state.label.sensitive:
            return False
        return self.available(turn) and (turn.may_ask or not self.gated)

    def pauses(self, turn: Turn, args: Mapping[str, Any]) -> bool:
        handed_over = self.handed_over is not None and self.handed_over(turn, args)
        return self.gated or self.confirmed or handed_over
