"""Runs `python -m …` or `python -c …` in a fork of a process that has done the slow imports."""

import asyncio
import atexit
import gc
import os
import pickle
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryFile

PROJECT = Path(__file__).parents[2]


class ForkServer:
    """Starts with the first fork. `warm_up` is the `module:function` that it runs beforehand."""

    def __init__(self, warm_up):
        self._warm_up, self._control, self._starting = warm_up, None, threading.Lock()

    def fork(self, arguments, stdin, stdout, stderr):
        """Takes three open files. The process gets our environment, folder and import path."""
        self.start()
        ours, theirs = socket.socketpair()
        with theirs:
            files = (theirs, stdin, stdout, stderr)
            socket.send_fds(self._control, [b"."], [file.fileno() for file in files])
        path = [str(PROJECT), *filter(None, sys.path)]
        ours.sendall(pickle.dumps(([*map(str, arguments)], dict(os.environ), Path.cwd(), path)))
        return ForkedProcess(ours)

    async def run(self, *arguments):
        """Like `subprocess.run` with `capture_output`."""
        with TemporaryFile() as empty, TemporaryFile() as out, TemporaryFile() as err:
            with await asyncio.to_thread(self.fork, arguments, empty, out, err) as process:
                code = await asyncio.to_thread(process.wait)
            out.seek(0), err.seek(0)
            return subprocess.CompletedProcess(arguments, code, out.read(), err.read())

    def start(self):
        with self._starting:
            if not self._control:
                self._control, theirs = socket.socketpair()
                with theirs:
                    command = [sys.executable, "-m", __name__, self._warm_up]
                    server = subprocess.Popen(command, stdin=theirs, cwd=PROJECT)
                atexit.register(server.wait)
                atexit.register(server.kill)


class ForkedProcess:
    """The part of `subprocess.Popen` that we use. It leads a process group of its own."""

    stdin = stdout = returncode = None

    def __init__(self, line):
        self._line, self._waiting = line, threading.Lock()
        self.pid = self._number()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.wait()
        for pipe in filter(None, (self.stdout, self.stdin)):
            pipe.close()

    def poll(self):
        if self.returncode is None and select.select([self._line], [], [], 0)[0]:
            self.wait()
        return self.returncode

    def wait(self):
        with self._waiting:
            if self.returncode is None:
                self.returncode = self._number()
                self._line.close()
        return self.returncode

    def kill(self):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def _number(self):
        sent = self._line.recv(4, socket.MSG_WAITALL)
        assert len(sent) == 4, "The fork server has died"
        return int.from_bytes(sent, signed=True)


def _serve():
    """Returns in each new process, with its arguments."""
    resolve_name(sys.argv[1])()
    assert threading.active_count() == 1, "A thread would be missing from the forks"
    gc.freeze()
    control = socket.socket(fileno=os.dup(0))
    while files := socket.recv_fds(control, 1, 4)[1]:
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:  # Those that have ended.
                pass
        if os.fork() == 0:
            control.close()
            return _become(socket.socket(fileno=files[0]), files[1:])
        for file in files:
            os.close(file)
    sys.exit()


def _become(line, streams):
    """Forks once more, because only a parent can learn the exit code."""
    with line, line.makefile("rb") as request:
        arguments, environment, folder, sys.path[:] = pickle.load(request)
        if child := os.fork():
            for stream in streams:
                os.close(stream)
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            with suppress(OSError):
                line.sendall(code.to_bytes(4, signed=True))
            os._exit(0)
        os.setpgid(0, 0)
        line.sendall(os.getpid().to_bytes(4))
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    return arguments


if __name__ == "__main__":
    option, target, *sys.argv[1:] = _serve()
    if option == "-m":
        runpy.run_module(target, run_name="__main__", alter_sys=True)
    else:
        exec(target, {"__name__": "__main__"})
