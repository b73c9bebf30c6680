import asyncio
import operator
import os
import time

import psutil
import pytest

from knowledge.worker_process import WorkerDied, WorkerProcess

pytestmark = pytest.mark.usefixtures("unforked_workers")


async def test_runs_elsewhere_at_lower_priority_and_passes_errors_on():
    async with WorkerProcess() as worker:
        pid = await worker.call(os.getpid)
        assert psutil.Process(pid).nice() > os.nice(0) or os.nice(0) == 19
        assert await worker.call(print, "noise") is None
        with pytest.raises(ZeroDivisionError):
            await worker.call(operator.truediv, 1, 0)
        assert await worker.call(os.getpid) == pid != os.getpid()
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(
    ("caps", "call", "cause"),
    [
        ({}, (os._exit, 3), "crashed"),
        ({"seconds": 0.2}, (time.sleep, 100), "longer than 0.2 seconds"),
        ({"megabytes": 100}, (exec, "x = b'x' * 2**28; import time; time.sleep(100)"), "100 MB"),
    ],
)
async def test_a_death_costs_one_call(caps, call, cause):
    async with WorkerProcess(**caps) as worker:
        with pytest.raises(WorkerDied, match=cause):
            await worker.call(*call)
        assert await worker.call(abs, -1) == 1


async def test_cancelling_a_call_ends_the_process():
    async with WorkerProcess() as worker:
        pid = await worker.call(os.getpid)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(worker.call(time.sleep, 100), 0.05)
        assert not psutil.pid_exists(pid)
