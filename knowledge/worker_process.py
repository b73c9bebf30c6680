"""Runs functions in another process, at low priority, and survives whatever they do there."""

import asyncio
import contextlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Self, TypeVar, cast

import psutil

T = TypeVar("T")

NICENESS = 10
MEMORY_CHECK_SECONDS = 0.05


class WorkerDied(Exception):
    """The message says how, in an admin's terms."""


class WorkerProcess:
    """The process starts with the first call, and again after a death. One call at a time."""

    def __init__(self, seconds: float = 0, megabytes: int = 0) -> None:
        """The caps hold for each call. Zero is no cap."""
        self._seconds = seconds
        self._megabytes = megabytes
        self._process: subprocess.Popen[bytes] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Gives what the function returns or raises what it raises; or else `WorkerDied`."""
        if self._process is None or self._is_spent(self._process):
            await self.stop()
            self._process = self._start()
        process = self._process
        request = (function, arguments, self._seconds)
        exchange = asyncio.ensure_future(asyncio.to_thread(_exchange, process, request))
        try:
            while not (await asyncio.wait([exchange], timeout=MEMORY_CHECK_SECONDS))[0]:
                if self._megabytes and _megabytes(process.pid) > self._megabytes:
                    raise WorkerDied(f"it needs more than {self._megabytes} MB of memory")
        except BaseException:
            await self.stop()
            raise
        if (answer := exchange.result()) is None:
            await self.stop()
            if process.returncode == -signal.SIGALRM:
                raise WorkerDied(f"it takes longer than {self._seconds:g} seconds")
            raise WorkerDied(f"it crashed the process that handled it (code {process.returncode})")
        result, error = answer
        if error:
            raise error
        return cast(T, result)

    def _start(self) -> subprocess.Popen[bytes]:
        # Parsers quote documents in their warnings.
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        return start_python(__name__, stdin=pipe, stdout=pipe, stderr=nowhere)

    def _is_spent(self, process: subprocess.Popen[bytes]) -> bool:
        """Memory that an earlier call left behind must not count against the next."""
        return process.poll() is not None or 0 < self._megabytes < 2 * _megabytes(process.pid)

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            await asyncio.to_thread(_reap, process)


def start_python(
    module: str, stdin: int, stdout: int | None = None, stderr: int | None = None
) -> subprocess.Popen[bytes]:
    # -P: a folder named `config` or `knowledge` in the working directory is not ours.
    path = [str(Path(__file__).parents[1]), *filter(None, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(path)},
        process_group=0,  # Ctrl-C is for the parent
    )


def _exchange(process: subprocess.Popen[bytes], request: object) -> Any:
    """None if the process died. Unpickling from a pipe lets other threads run between frames."""
    assert process.stdin and process.stdout
    try:
        _send(request, process.stdin)
        return pickle.load(process.stdout)
    except (OSError, EOFError, ValueError, pickle.UnpicklingError):
        return None


def _reap(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError), process:
        process.wait()


def _megabytes(pid: int) -> float:
    try:
        return psutil.Process(pid).memory_info().rss / 2**20
    except psutil.Error:
        return 0


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    os.nice(NICENESS)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not mix with the answers
    while True:  # until the parent kills it, or has gone and leaves nothing to read
        function, arguments, seconds = pickle.load(sys.stdin.buffer)
        # The kernel enforces the alarm: it ends native code too, even after the parent has gone.
        signal.setitimer(signal.ITIMER_REAL, seconds)
        answer: tuple[Any, Exception | None]
        try:
            answer = (function(*arguments), None)
        except Exception as error:
            answer = (None, error)
        signal.setitimer(signal.ITIMER_REAL, 0)
        _send(answer, answers)


if __name__ == "__main__":
    _serve()
