import asyncio

import pytest

from knowledge.clients.feishu_api import FeishuApi, FeishuError


@pytest.fixture
async def api(workspace_with):
    api = FeishuApi(workspace_with(open=["docs"]))
    yield api
    await api.close()


@pytest.fixture
def path(feishu):
    return f"/open-apis/wiki/v2/spaces/{feishu.top().id}"


async def test_callers_share_a_token_and_its_renewal(feishu, api, path):
    await asyncio.gather(*(api.call("GET", path) for _ in range(10)))
    assert len(feishu.tokens) == 1
    feishu.tokens.append("issued to someone else")
    await asyncio.gather(*(api.call("GET", path) for _ in range(10)))
    assert len(feishu.tokens) == 3


async def test_a_rate_limit_is_waited_out(feishu, api, path):
    feishu.refuse("wiki", 99991400, status=429, times=2, headers={"x-ogw-ratelimit-reset": "0"})
    assert (await api.call("GET", path))["data"]["space"]["visibility"] == "public"


@pytest.mark.parametrize(
    ("code", "status", "attempts", "transient"),
    [
        (99991663, 400, 2, False),
        (99991400, 429, 5, True),
        (99991403, 429, 1, False),
        (131006, 200, 1, False),
        (None, 502, 1, True),
    ],
)
async def test_failures(feishu, api, path, code, status, attempts, transient):
    if code:
        feishu.refuse("wiki", code, status=status, headers={"x-ogw-ratelimit-reset": "0"})
    else:
        feishu.fail("wiki", status)
    with pytest.raises(FeishuError) as raised:
        await api.call("GET", path)
    error, made = raised.value, feishu.calls.count(f"GET {path}")
    assert (error.code, error.transient, made) == (code, transient, attempts)
    assert error.log_id == ("log-1" if code else "")


async def test_a_download_stops_at_its_limit(feishu, api):
    file = feishu.add(None, "a.pdf", bytes(2**20 + 1), kind="file")
    start = await api.download_start(f"/open-apis/drive/v1/files/{file.id}/download", None, 2**20)
    assert len(start) == 2**20
