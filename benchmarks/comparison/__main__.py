"""Measures Askdesk beside the baseline, and prints the figures as Markdown."""

import argparse
import asyncio
import os
from pathlib import Path

from benchmarks.comparison import answering, cpu, indexing, running, searching, table, wide
from benchmarks.comparison.bots import Earlier
from benchmarks.comparison.inputs import Inputs
from benchmarks.comparison.processes import PROJECT, forget_outside_services

ROWS = {
    measure.__name__: measure
    for measure in (
        answering.first_text,
        answering.burst,
        cpu.cpu,
        searching.search,
        indexing.index,
        answering.stored,
        running.ack,
        running.footprint,
        running.commands,
        wide.wide,
    )
}
SECONDS_A_ROW = 900


def parse():
    parser = argparse.ArgumentParser(
        prog="make bench ARGS=",
        description=__doc__,
        epilog="rows:\n" + "\n".join(f"  {name:12}{row.__doc__}" for name, row in ROWS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW", help="all by default")
    add("--prepare", action="store_true", help="only build the indexes that the rows need")
    add("--sets", nargs="+", type=Path, default=[], help="labelled sets, as `askdesk eval` takes")
    add("--documents", type=Path, help="a mixed folder to index")
    add("--earlier", type=Path, help="a checkout of another version, for the row cpu")
    add("--keep", type=Path, default=PROJECT / "build/bench", help="where the indexes stay")
    return parser.parse_args()


async def prepare(rows, inputs):
    """Outside the rows' time limit."""
    if set(rows) - {"index", "wide"}:
        corpus = await inputs.corpus()
        if inputs.earlier and "cpu" in rows:
            await Earlier(inputs.earlier.resolve()).index(corpus)


async def measure(rows, inputs):
    print(f"{os.cpu_count()} cores, at a load of {os.getloadavg()[0]:.1f}\n")
    if rows != ["wide"]:
        print(table.HEAD, flush=True)
    for name in filter(rows.__contains__, ROWS):
        async with asyncio.timeout(SECONDS_A_ROW):
            await ROWS[name](inputs)


if __name__ == "__main__":
    chosen = parse()
    forget_outside_services()
    inputs = Inputs(chosen.sets, chosen.documents, chosen.keep, chosen.earlier)
    asyncio.run(prepare(chosen.rows, inputs))
    if not chosen.prepare:
        asyncio.run(measure(chosen.rows, inputs))
