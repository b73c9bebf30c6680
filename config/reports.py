"""Where the company's usage records are."""

from typing import Literal, Self

from pydantic import model_validator

from config.base import Group

DecimalMark = Literal[".", ","]


class ReportSettings(Group):
    records: str | None = None
    """A CSV or Excel file."""
    query: str | None = None
    """SQL that gives one person's rows."""
    url_env: str = "REPORTS_DATABASE_URL"
    """The variable that holds the address of the query's database."""
    person: str = "email"
    """The column that names the person."""
    month: str = "month"
    """The column that holds the month."""
    columns: list[str] | None = None
    """Those that people are shown. Without it, only columns of figures are."""
    decimal: DecimalMark | None = None
    """For records whose own numbers leave it open."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.records and self.query:
            raise ValueError("set records or query, not both")
        return self
