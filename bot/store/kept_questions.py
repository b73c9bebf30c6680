"""Questions that are kept with their right sources, to see whether a change has done harm."""

from datetime import datetime
from math import inf
from typing import Literal

from sqlalchemy.orm import Mapped, mapped_column

from bot.store.table import JsonOf, Table

Verdict = Literal["worse", "failing", "better", "passing"]


class KeptQuestion(Table):
    __tablename__ = "checks"
    in_order_of = "question"

    id: Mapped[str] = mapped_column(primary_key=True)
    question: Mapped[str]
    office: Mapped[str]
    """Whose employee asks it. Empty for none in particular."""
    sources: Mapped[tuple[str, ...]] = mapped_column(JsonOf(tuple[str, ...]))
    """Any one of them is right."""
    ran_at: Mapped[datetime | None]
    rank: Mapped[int | None]
    """The place of the first right document among those found. None if there was none."""
    usual_rank: Mapped[int | None]
    """The best of its earlier runs, or the one that an admin has accepted."""
    first_found: Mapped[str] = mapped_column(default="")

    @property
    def verdict(self) -> Verdict:
        now, usual = self.rank or inf, self.usual_rank or inf
        if now != usual:
            return "worse" if now > usual else "better"
        return "passing" if self.rank else "failing"

    def note_run(self, rank: int | None, first_found: str, at: datetime) -> None:
        """What has got worse stays so through later runs, until it is mended or accepted."""
        earlier = (self.rank, self.usual_rank) if self.ran_at else (rank,)
        self.usual_rank = min(filter(None, earlier), default=None)
        self.rank, self.first_found, self.ran_at = rank, first_found, at
