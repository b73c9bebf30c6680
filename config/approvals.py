"""Who approves what, and how long a request waits."""

from typing import Literal, Self

from pydantic import Field, model_validator

from config.base import Group, Who

Decision = Literal["approve", "edit", "reject"]


class Gate(Group):
    """The people who decide about one collection or tool."""

    approvers: list[Who] = []
    """Who decides about requests."""
    backup_approvers: list[Who] = []
    """Also asked after two thirds of a request's time, or if no approver can be reached."""
    require_reason: bool = False
    """The asker must give a reason before the approvers are asked."""
    decisions: list[Decision] = Field(default=["approve", "edit", "reject"], min_length=1)
    """Which of `approve`, `edit` and `reject` an approver is offered."""


class ApprovalSettings(Group):
    expire_hours: float = Field(default=72, gt=0, le=13 * 24)
    """How long a request waits. Feishu's cards stop working after 14 days."""
    open_per_person: int = Field(default=5, ge=1)
    """How many requests one person may have waiting. A day allows four times that."""
    tools: dict[str, Gate] = {}
    """Who approves each call of a tool, by the tool's name."""

    @model_validator(mode="after")
    def _tools_have_approvers(self) -> Self:
        for name, gate in self.tools.items():
            if not gate.approvers:
                raise ValueError(f"tools.{name} needs approval but has no approvers; name some")
        return self
