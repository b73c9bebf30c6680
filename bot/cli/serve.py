"""`askdesk serve` and `askdesk demo`."""

import asyncio
import gc
import logging
import signal
import sys
import webbrowser
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path

import uvloop
from prometheus_client import ProcessCollector

from bot.app.opening_health import alive_but_not_ready
from bot.app.server import Server
from bot.chat.protocol import Chat
from bot.cli.init import write_starter
from bot.cli.terminal import progress_bar
from bot.cli.workspace import load_workspace
from bot.logs import log_to_files
from bot.platforms import configured_chats
from bot.web.chat import Playground
from bot.web.roles import with_playground_roles
from config.base import PLAYGROUND, platform_settings
from config.errors import SetupError
from config.operations import HttpSettings
from config.workspace import SETTINGS_FILE, Workspace
from knowledge.base import KnowledgeBase
from knowledge.sharing.index_process import IndexProcess

log = logging.getLogger(__name__)

DEMO_FOLDER = "askdesk-demo"


def serve(root: Path) -> None:
    workspace = load_workspace(root, logging.INFO)
    log_to_files(workspace.state / "logs", workspace.secrets)

    def chats() -> list[Chat]:
        if configured := configured_chats(workspace):
            return configured
        needed = ", or ".join(" and ".join(p.needed_secrets) for p in platform_settings().values())
        raise SetupError(
            f"No platform has credentials. Set {needed}, "
            f"in {workspace.root / '.env'}. Or try `askdesk demo`."
        )

    def announce(url: str) -> None:
        log.info("Answering; health is at %s/readyz", url)

    load = partial(Workspace.load, root)
    uvloop.run(_run(load, chats, workspace.state, workspace.settings.http, announce))


def demo(root: Path, port: int, browser: bool) -> None:
    if not (root / SETTINGS_FILE).exists():
        root = root / DEMO_FOLDER
        if not (root / SETTINGS_FILE).exists():
            write_starter(root)
            print(f"Wrote a starter workspace to {root}", file=sys.stderr)
    workspace = load_workspace(root)
    playground = Playground(workspace)

    def announce(url: str) -> None:
        print(page := url + playground.entry_path, flush=True)
        print("The playground is open. Press Ctrl+C to stop.", file=sys.stderr)
        if browser:
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, page)

    def load() -> Workspace:
        return with_playground_roles(Workspace.load(root))

    uvloop.run(
        _run(load, lambda: [playground], workspace.playground, HttpSettings(port=port), announce)
    )


async def _run(
    load: Callable[[], Workspace],
    make_chats: Callable[[], Sequence[Chat]],
    folder: Path,
    http: HttpSettings,
    announce: Callable[[str], None],
) -> None:
    main = asyncio.current_task()
    assert main is not None
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, main.cancel)
    chats = make_chats()
    # The playground may run beside a server, and then uses that server's index.
    serving = all(chat.platform != PLAYGROUND for chat in chats)
    with suppress(asyncio.CancelledError), progress_bar() as on_progress:
        async with (
            alive_but_not_ready(http) as free_port,
            _open_knowledge(load(), serving) as knowledge,
        ):
            server = Server(load, chats, knowledge, folder, http, on_progress, free_port=free_port)
            async with server.running():
                gc.freeze()  # Or each full collection stalls the loop to visit every import.
                announce(server.url)
                await asyncio.Future()


@asynccontextmanager
async def _open_knowledge(workspace: Workspace, serving: bool) -> AsyncIterator[KnowledgeBase]:
    """Replicas hand out their indexing on the bot's own queues, so their index stays with those."""
    if serving and not workspace.settings.shares_index:
        async with IndexProcess.open(workspace) as process:
            ProcessCollector("askdesk_index", lambda: process.pid)
            yield process
        return
    from knowledge.opening import open_knowledge

    async with open_knowledge(workspace, serving=serving) as knowledge:
        yield knowledge
