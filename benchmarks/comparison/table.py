"""Prints the figures as they come, as the rows of a Markdown table."""

import math
import statistics

ROUNDS = 3
HEAD = "| Measure | Askdesk | Baseline | Ratio | Target |\n| --- | --- | --- | --- | --- |"


def row(what, unit, ours, theirs=None, *, times=None, under=None, more_is_better=False):
    """The target is to be so many `times` better than the baseline, or `under` a limit."""
    ratio = None
    if theirs is not None:
        ratio = ours / theirs if more_is_better else theirs / ours
    target = ""
    if times:
        target = f"{times:g}×: {_verdict(ratio >= times)}"
    elif under:
        target = f"under {under:,g}: {_verdict(ours < under)}"
    cells = [f"{what}, {unit}", figure(ours), figure(theirs), ratio and f"{figure(ratio)}×", target]
    print(f"| {' | '.join(cell or '' for cell in cells)} |", flush=True)


def figure(value):
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def percentile(values, rank):
    return sorted(values)[math.ceil(rank / 100 * len(values)) - 1]


def _verdict(met):
    return "met" if met else "**missed**"


async def in_rounds(sides, measure):
    """For each side, the median of each figure. They take turns, as a machine's speed drifts."""
    rounds = [[await measure(side) for side in sides] for _ in range(ROUNDS)]
    by_side = zip(*rounds, strict=True)
    return [[*map(statistics.median, zip(*runs, strict=True))] for runs in by_side]
