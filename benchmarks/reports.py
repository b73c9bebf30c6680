"""Times reading usage records, and finding one person's report in them.

python benchmarks/reports.py [ROWS ...]
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

from agent.phrases.months import Month
from bot.features.reports.figures import figures_from
from bot.features.reports.records.identity import RecordKeys
from bot.features.reports.records.source import check_records, records_of
from config.workspace import Workspace

SETTINGS = """
collections: {{docs: {{access: open, sources: [docs]}}}}
reports: {{records: {name}}}
"""
LAST = Month(2026, 12)
LOOKUPS = 200


def rows_for(people, months):
    chance = random.Random(0)
    yield ["email", "month", "Home", "Efficiency", "Area", "Side brush left"]
    for ago in range(months):
        for person in range(people):
            prose = f"覆盖率:{chance.randint(60, 99)}%，日均清扫:{chance.randint(20, 120)}㎡"
            area, left = f"{chance.uniform(300, 3000):.1f}", f"{chance.randint(1, 99)}%"
            yield [f"person{person}@example.com", str(LAST - ago), "Flat", prose, area, left]


def write(file, rows):
    if file.suffix == ".csv":
        file.write_text("\n".join(map(",".join, rows)), "utf-8")
        return
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file)


async def longest_stall(task):
    """The most that a 1 ms sleep overran while the task ran."""
    longest = 0
    while not task.done():
        began = time.perf_counter()
        await asyncio.sleep(0.001)
        longest = max(longest, time.perf_counter() - began - 0.001)
    return longest


async def measure(root, name, people, months):
    write(root / name, rows_for(people, months))
    (root / "askdesk.yaml").write_text(SETTINGS.format(name=name))
    workspace = Workspace.load(root)
    began = time.perf_counter()
    stall = await longest_stall(loading := asyncio.create_task(check_records(workspace)))
    load = time.perf_counter() - began
    assert await loading == []
    records, times = await records_of(workspace), []
    for person in random.Random(1).choices(range(people), k=LOOKUPS):
        began = time.perf_counter()
        history = await records.history(RecordKeys(f"person{person}@example.com"))
        figures = figures_from(history, LAST, "en")
        times.append(time.perf_counter() - began)
        assert len(history.months) == months and len(figures.trends) == 4
    print(
        f"| {name} | {people:,} × {months} | {load:.1f} s | {stall * 1000:.0f} ms "
        f"| {statistics.median(times) * 1000:.1f} ms | {max(times) * 1000:.1f} ms |"
    )


async def main(sizes):
    print("| File | People × months | Load | Longest stall | Median look-up | Slowest |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for rows in sizes:
            for name, months in (("usage.csv", 20), ("usage.csv", 1), ("usage.xlsx", 20)):
                await measure(Path(folder), name, rows // months, months)


if __name__ == "__main__":
    asyncio.run(main([int(size) for size in sys.argv[1:]] or [1000, 200_000]))
