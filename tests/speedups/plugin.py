"""The speed-ups that every test gets."""

import asyncio
import gc
import pickle
from copy import deepcopy
from hashlib import sha256
from inspect import signature

import httpcore2
import pytest
import uvloop
from langchain_core.tools import structured
from sqlalchemy import Engine, event

from knowledge.worker_process import WorkerProcess
from tests.speedups.processes import ROOMY_MEGABYTES, forked_worker

START_WORKER = WorkerProcess._start


class CompiledSql(dict):
    """SQLAlchemy compiles each statement once for each engine, and every test has new engines."""

    def get(self, key):
        return super().get(self._shared(*key))

    def __setitem__(self, key, compiled):
        super().__setitem__(self._shared(*key), compiled)

    def _shared(self, dialect, *statement):
        return type(dialect), dialect._json_serializer, *statement


def pytest_configure():
    gc.set_threshold(20_000)  # As the command does.
    asyncio.set_event_loop_policy(uvloop.EventLoopPolicy())  # As the server does.
    compiled = CompiledSql()
    event.listen(Engine, "engine_connect", lambda c: c.execution_options(compiled_cache=compiled))
    WorkerProcess._start = _start_worker
    _remember_pure_functions()


def pytest_collection_finish():
    gc.freeze()  # The collector would go through every library again and again.


def _remember(owner, name, key_of, copy=deepcopy):
    """Has a library's pure function compute each result once."""
    compute, known = getattr(owner, name), {}

    def remembered(*arguments, **options):
        if (key := key_of(*arguments, **options)) not in known:
            known[key] = compute(*arguments, **options)
        return copy(known[key])

    setattr(owner, name, remembered)


def _remember_pure_functions():
    from onnxruntime import InferenceSession  # After `knowledge`, which turns its telemetry off.

    def inference(session, *inputs):
        return vars(session).setdefault("key", object()), sha256(pickle.dumps(inputs)).digest()

    def tool_schema(name, function, **options):
        """Each agent makes new closures of the same code."""
        code = getattr(function, "__code__", function)
        return name, code, repr((signature(function), function.__doc__, options))

    _remember(InferenceSession, "run", inference)
    _remember(structured, "create_schema_from_function", tool_schema)
    # Each model's client would read the machine's certificates again.
    _remember(httpcore2, "default_ssl_context", lambda **options: repr(options), lambda same: same)


def _start_worker(worker):
    cramped = 0 < worker._megabytes <= ROOMY_MEGABYTES
    return START_WORKER(worker) if cramped else forked_worker(worker._megabytes)


@pytest.fixture
def unforked_workers(monkeypatch):
    """For tests of the worker processes themselves."""
    monkeypatch.setattr(WorkerProcess, "_start", START_WORKER)
