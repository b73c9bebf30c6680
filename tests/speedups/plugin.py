"""The speed-ups that every test gets."""

import asyncio
import gc
import pickle
from copy import deepcopy
from functools import cache
from hashlib import sha256

import httpcore2
import pytest
import uvloop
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
    # Each model's client would read the machine's certificates again.
    httpcore2.default_ssl_context = cache(httpcore2.default_ssl_context)
    compiled = CompiledSql()
    event.listen(Engine, "engine_connect", lambda c: c.execution_options(compiled_cache=compiled))
    WorkerProcess._start = _start_worker
    _remember_inferences()


def pytest_collection_finish():
    gc.freeze()  # The collector would go through every library again and again.


def _remember_inferences():
    """The tests ask the same few questions about the same few documents."""
    from onnxruntime import InferenceSession  # After `knowledge`, which turns its telemetry off.

    run = InferenceSession.run

    def run_once(session, outputs, inputs, *options):
        known = vars(session).setdefault("known", {})
        if (key := sha256(pickle.dumps((outputs, inputs))).digest()) not in known:
            known[key] = run(session, outputs, inputs, *options)
        return deepcopy(known[key])

    InferenceSession.run = run_once


def _start_worker(worker):
    cramped = 0 < worker._megabytes <= ROOMY_MEGABYTES
    return START_WORKER(worker) if cramped else forked_worker(worker._megabytes)


@pytest.fixture
def unforked_workers(monkeypatch):
    """For tests of the worker processes themselves."""
    monkeypatch.setattr(WorkerProcess, "_start", START_WORKER)
