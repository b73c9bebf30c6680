"""`askdesk serve` as a real process, which can be killed."""

import asyncio
import os
import signal
from pathlib import Path

import aiohttp
import psutil

from tests.emulators.platform import until
from tests.operations.postgres import free_port
from tests.scenarios.company import write_workspace
from tests.speedups.copying import copy_workspace
from tests.speedups.processes import PYTHON


class Replica:
    """Use as `async with`. Given a name, it runs in a copy of the company's workspace."""

    def __init__(self, company, name=""):
        self._company, self._process = company, None
        self.root = company.root
        if name:
            self.root = copy_workspace(self.root, self.root.with_name(name))
        self._port = free_port()

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.kill()

    @property
    def output(self):
        return (self.root / "output.txt").read_text()

    @property
    def processes(self):
        server = psutil.Process(self._process.pid)
        return [server, *server.children()]

    @property
    def cpu_seconds(self):
        return sum(sum(process.cpu_times()[:2]) for process in self.processes)

    @property
    def resident_bytes(self):
        return sum(process.memory_info().rss for process in self.processes)

    def write(self):
        settings = self._company.settings | {"http": {"port": self._port}}
        write_workspace(self.root, settings, self._company.secrets)

    def launch(self):
        self.write()
        with Path(os.devnull).open() as null, (self.root / "output.txt").open("a") as output:
            command = ["-m", "bot", "-C", self.root, "serve"]
            self._process = PYTHON.fork(command, null, output, output)

    async def start(self):
        await asyncio.to_thread(self.launch)
        await self.ready()
        return self

    async def ready(self):
        async with asyncio.timeout(180):
            while (await self.get("/readyz"))[0] != 200:
                assert self._process.poll() is None, self.output
                await asyncio.sleep(0.1)

    async def get(self, path):
        url = f"http://127.0.0.1:{self._port}{path}"
        try:
            async with aiohttp.request("GET", url) as response:
                return response.status, await response.text()
        except aiohttp.ClientError:
            return None, ""

    async def metric(self, name):
        lines = (await self.get("/metrics"))[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def signal(self, number):
        os.kill(self._process.pid, number)

    async def stop(self):
        """Returns the exit code."""
        self.signal(signal.SIGTERM)
        return await self._ended()

    async def kill(self):
        if self._process and self._process.poll() is None:
            self.signal(signal.SIGKILL)
            await self._ended()

    async def _ended(self):
        await until(lambda: self._process.poll() is not None, timeout=90)
        return self._process.poll()
