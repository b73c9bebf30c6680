"""Lays out a small chart, for a template to draw as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 320, 64


@dataclass(frozen=True)
class ChartColumn:
    x: float
    y: float
    """From the top."""
    value: float | None


@dataclass(frozen=True)
class TrendChart:
    columns: Sequence[ChartColumn]
    top: float
    """The value at the upper edge. The lower edge is zero."""
    width: int = WIDTH
    height: int = HEIGHT

    @property
    def step(self) -> float:
        return self.width / len(self.columns)

    @property
    def line(self) -> str:
        """A path that breaks where there is no value, and in which a lone value is a dot."""
        path, drawing = "", False
        for column in self.columns:
            if column.value is not None:
                path += f"{'L' if drawing else 'M'}{column.x + self.step / 2:.1f} {column.y}h0"
            drawing = column.value is not None
        return path


def plot(values: Sequence[float | None]) -> TrendChart:
    top, step = max(value or 0 for value in values), WIDTH / len(values)
    columns = (
        ChartColumn(round(n * step, 1), round(HEIGHT * (1 - (value or 0) / (top or 1)), 1), value)
        for n, value in enumerate(values)
    )
    return TrendChart(list(columns), top)
