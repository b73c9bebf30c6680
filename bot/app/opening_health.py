"""Answers health checks from the first moment, since a large index can take a minute to open."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from config.operations import HttpSettings


@asynccontextmanager
async def alive_but_not_ready(http: HttpSettings) -> AsyncIterator[Callable[[], Awaitable[None]]]:
    """Gives the way to free the port for the real server."""

    async def answer(request: web.BaseRequest) -> web.Response:
        if request.path == "/healthz":
            return web.Response(text="ok")
        return web.json_response({"index": False}, status=503)

    runner = web.ServerRunner(web.Server(answer, access_log=None), shutdown_timeout=2)

    async def free_port() -> None:
        if runner.server:
            await runner.cleanup()

    await runner.setup()
    try:
        with suppress(OSError):  # The real server reports that.
            await web.TCPSite(runner, http.host, http.port).start()
        yield free_port
    finally:
        await free_port()
