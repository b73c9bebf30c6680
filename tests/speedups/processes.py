"""The tests' two fork servers, and what each has loaded."""

import asyncio
import os
from importlib import import_module
from pathlib import Path

from tests.speedups.fork_server import ForkServer

LIBRARIES = [
    "aiohttp.web",
    "alembic.command",
    "dbos",
    "langchain.agents",
    "langchain_openai",
    "langgraph.checkpoint.postgres.aio",
    "langgraph.checkpoint.sqlite.aio",
    "lark_oapi",
    "openai.resources",
    "slack_bolt.async_app",
    "sqlalchemy.ext.asyncio",
    "typer",
]
ROOMY_MEGABYTES = 400
"""Under a lower cap, what a fork inherits would count for too much."""

READER = ForkServer(f"{__name__}:load_readers")
PYTHON = ForkServer(f"{__name__}:load_libraries_and_models")


def load_readers():
    from knowledge.indexing.preparing import prepare

    prepare("a.md", "a.md", "", "# Leave 休假\n\nTen days. 十天。".encode(), (), 1000)


def load_libraries_and_models():
    """Nothing of `bot` or `agent`: a command must import what it needs by itself."""
    from config.settings import Settings
    from config.workspace import Workspace
    from knowledge.models import Models

    load_readers()
    for name in LIBRARIES:
        import_module(name)
    settings = Settings(collections={"any": {"access": "open", "sources": ["docs"]}})
    asyncio.run(Models(Workspace(Path.cwd(), settings, os.environ)).fetch(load=True))


def forked_worker(megabytes):
    """In the place of a new `knowledge.worker_process`. The one without a cap embeds."""
    (requests, stdin), (stdout, answers) = _pipe(), _pipe()
    with requests, answers, Path(os.devnull).open("w") as null:
        arguments = ["-c", "from knowledge.worker_process import _serve; _serve()"]
        process = (READER if megabytes else PYTHON).fork(arguments, requests, answers, null)
    process.stdin, process.stdout = stdin, stdout
    return process


def _pipe():
    return map(os.fdopen, os.pipe(), ("rb", "wb"))
