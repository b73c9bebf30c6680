"""What the commands write to the terminal: text, JSON and a progress bar."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from knowledge.results import Progress

_STAGES = {"reading": "Reading  ", "embedding": "Embedding"}


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """On stderr, and only while there is progress to show."""
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True)
    # Models are downloaded once and only loaded after that, so this line leaves no trace.
    spinner = rich.Progress(
        rich.SpinnerColumn(),
        rich.TextColumn("Preparing the search models (the first time, this is a download)"),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_interactive,
    )
    spinner.add_task("")
    columns = (rich.TextColumn("{task.description}"), rich.BarColumn(), rich.MofNCompleteColumn())
    bar = rich.Progress(
        *columns, rich.TimeRemainingColumn(), console=console, redirect_stdout=False
    )

    def clear() -> None:
        for display in (spinner, bar):
            if display.live.is_started:
                display.stop()
        for task in bar.task_ids:
            bar.remove_task(task)

    def show(progress: Progress) -> None:
        if progress.done == 0:
            clear()
        if progress.stage == "models":
            spinner.start()
        else:
            if not bar.task_ids:
                bar.add_task(_STAGES[progress.stage])
                bar.start()
            bar.update(bar.task_ids[0], completed=progress.done, total=progress.total)
        if progress.done == progress.total:
            clear()

    try:
        yield show
    finally:
        clear()


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, default=str), flush=True)


def print_text(text: str) -> None:
    """Without control characters, with which a document could drive the terminal."""
    print(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text), flush=True)
