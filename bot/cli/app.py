"""Every command and its options."""

import asyncio
import sys
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from config.base import platform_settings, ways_to_name_a_person

if TYPE_CHECKING:
    from config.workspace import Workspace

app = Typer(
    help="Answers your company's questions in Slack and Feishu, from its own documents.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Json = Annotated[bool, Option("--json", help="Print JSON.")]
Playground = Annotated[bool, Option("--playground", help="Use the playground's own records.")]
Question = Annotated[str | None, Argument(show_default=False)]
Count = Annotated[int | None, Option("-k", min=1, max=100, help="How many passages.")]
Batch = Annotated[
    Path | None, Option(help="JSON Lines of id, question and history, in place of the question.")
]
PERSON = f"An {ways_to_name_a_person()}"
ChatPlatform = StrEnum("ChatPlatform", list(platform_settings()))  # type: ignore[misc]


def _workspace(context: Context) -> "Workspace":
    from bot.cli.workspace import load_workspace

    return load_workspace(context.obj)


def _located(context: Context, path: Path) -> Path:
    """In the workspace, or else where the shell completed it."""
    within: Path = context.obj / path
    return within if within.exists() else path


@app.callback()
def choose_folder(
    context: Context,
    folder: Annotated[
        Path, Option("-C", metavar="WORKSPACE", help="The folder with askdesk.yaml.")
    ] = Path(),
) -> None:
    context.obj = folder


@app.command()
def demo(
    context: Context,
    port: Annotated[int, Option(min=0, max=65535, help="By default, any free port.")] = 0,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """Open the playground. Needs no account or key."""
    from bot.cli import serve

    serve.demo(context.obj, port, browser)


@app.command()
def init(context: Context, folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Write the starter workspace."""
    from bot.cli import init

    init.init(context.obj / folder)


@app.command()
def serve(context: Context) -> None:
    """Run every platform whose credentials are set."""
    from bot.cli import serve

    serve.serve(context.obj)


@app.command()
def reindex(
    context: Context,
    json: Json = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List what would become readable, and by whom.")
    ] = False,
) -> None:
    """Bring the index up to date."""
    from bot.cli import reindex

    asyncio.run((reindex.dry_run if dry_run else reindex.reindex)(_workspace(context), json))


@app.command()
def search(
    context: Context,
    question: Question = None,
    k: Count = None,
    json: Json = False,
    batch: Batch = None,
) -> None:
    """Show the passages found in the open collections."""
    from bot.cli import search

    asyncio.run(
        search.search(_workspace(context), question, batch and _located(context, batch), k, json)
    )


@app.command()
def ask(
    context: Context,
    question: Question = None,
    k: Count = None,
    json: Json = False,
    batch: Batch = None,
) -> None:
    """Show the agent's answer, from the open collections."""
    from bot.cli import ask

    asyncio.run(ask.ask(_workspace(context), question, batch and _located(context, batch), k, json))


@app.command("eval")
def evaluate(
    context: Context,
    folder: Annotated[Path, Argument(metavar="DIR")],
    answers: Annotated[bool, Option("--answers", help="Score whole answers too.")] = False,
    json: Json = False,
) -> None:
    """Score retrieval on the labelled questions in DIR."""
    from bot.cli import evaluate

    evaluate.evaluate(context.obj, _located(context, folder), answers, json)


@app.command()
def trace(
    context: Context,
    turn: Annotated[str | None, Argument(help="Leave it out to list the latest turns.")] = None,
    json: Json = False,
    playground: Playground = False,
) -> None:
    """Show why an answer came out as it did."""
    from bot.cli import trace

    asyncio.run(trace.trace(_workspace(context), turn, json, playground))


@app.command()
def doctor(
    context: Context,
    send_test: Annotated[
        bool, Option("--send-test", help="Send each approver a card to click.")
    ] = False,
) -> None:
    """Check settings, tokens, scopes, approvers, model, database and index."""
    from bot.cli import doctor

    sys.exit(0 if asyncio.run(doctor.doctor(_workspace(context), send_test)) else 1)


@app.command()
def manifest(context: Context, platform: ChatPlatform) -> None:
    """Print the app manifest or permission list that these settings need."""
    from importlib import import_module

    print(import_module(f"bot.{platform}.manifest").manifest(_workspace(context)))


@app.command()
def audit(
    context: Context,
    person: Annotated[str | None, Option(help=PERSON)] = None,
    collection: Annotated[str | None, Option(help="A collection or a tool.")] = None,
    action: Annotated[str | None, Option(help="Such as released, read or refused.")] = None,
    request: Annotated[str | None, Option(help="A request's id.")] = None,
    since: Annotated[datetime | None, Option(help="In the workspace's time zone.")] = None,
    until: Annotated[datetime | None, Option(help="Up to this moment, not including it.")] = None,
    json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV that is safe in a spreadsheet.")] = False,
    playground: Playground = False,
) -> None:
    """List requests, decisions, refused clicks, releases and direct reads."""
    from bot.cli import audit

    wanted = audit.AuditFilter(person, collection, action, request, since, until)
    form: audit.Format = "csv" if csv else "json" if json else "text"
    asyncio.run(audit.audit(_workspace(context), wanted, form, playground))


@app.command()
def console(
    context: Context, person: Annotated[str, Argument(help="An admin's or expert's email or id.")]
) -> None:
    """Print a link that signs this person in to the console, once, within ten minutes."""
    from bot.cli import console

    asyncio.run(console.console(_workspace(context), person))


@app.command()
def held(
    context: Context,
    to_open: Annotated[
        list[str] | None,
        Option("--open", metavar="PATH", help="Let this file or folder be read where it now is."),
    ] = None,
) -> None:
    """List restricted content that has turned up where more people could read it."""
    from bot.cli import held

    asyncio.run(held.held(_workspace(context), to_open or []))


@app.command()
def backup(
    context: Context,
    file: Annotated[str, Argument(help="A file or folder.")] = ".askdesk/",
) -> None:
    """Save conversations, approvals, audit and feedback. The server may be running."""
    from bot.cli import backup

    backup.backup(_workspace(context), file)


@app.command()
def restore(context: Context, file: Path) -> None:
    """Bring a backup back. Stop the server first."""
    from bot.cli import backup

    backup.restore(_workspace(context), file)


@app.command()
def forget(context: Context, person: Annotated[str, Argument(help=PERSON)]) -> None:
    """Erase a person's conversations and usage. The audit trail stays."""
    from bot.cli import forget

    asyncio.run(forget.forget_person(_workspace(context), person))
