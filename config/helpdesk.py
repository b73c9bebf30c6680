"""When the people who answer questions are at work, and how long a question may wait for them."""

from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from config.base import Group

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


class HelpdeskSettings(Group):
    working_days: list[Weekday] = Field(default=list(WEEKDAYS[:5]), min_length=1)
    """The days on which people are reminded."""
    day_starts: float = Field(default=9, ge=0, lt=24)
    """The hour at which their day starts: 8.5 is 08:30."""
    day_ends: float = Field(default=18, gt=0, le=24)
    """The hour at which it ends."""
    remind_hours: float = Field(default=4, gt=0, le=1000)
    """Working hours until a question's owner, or else each expert, is reminded."""
    admin_hours: float = Field(default=12, gt=0, le=1000)
    """Working hours until the admins are told."""
    close_days: float = Field(default=7, gt=0, le=365)
    """An answered question closes by itself after this long."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.day_starts >= self.day_ends:
            raise ValueError("day_ends must be later than day_starts")
        if self.admin_hours < self.remind_hours:
            raise ValueError("admin_hours must be at least remind_hours")
        return self
