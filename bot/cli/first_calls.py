"""Measures what a model is sent in its first call, with a stand-in on this machine."""

import json
import os
import re
import statistics
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from aiohttp import web

from bot.cli.ask import answering
from bot.cli.questions import Asked
from config.models import ModelChoice
from config.workspace import Workspace

LARGEST_REQUEST = 2**26


@dataclass(frozen=True)
class FirstCalls:
    all_evidence: float
    """The share of questions with `evidence` whose first call holds all of it."""
    mean_bytes: float
    """Of the messages and the tools' definitions, over all questions."""
    largest_bytes: int


async def measure(workspace: Workspace, questions: Sequence[Asked]) -> FirstCalls:
    requests: list[dict[str, Any]] = []
    complete, sizes = [], []
    async with _stand_in(requests) as model:
        settings = workspace.settings.model_copy(update={"model": model, "platform_models": {}})
        secrets = {**workspace.secrets, str(model.api_key_env): "none"}
        async with answering(replace(workspace, settings=settings, secrets=secrets)) as answer_to:
            for asked in questions:
                requests.clear()
                await answer_to(asked)
                # A grader or a summary may come first, and is offered no tools.
                first = next((request for request in requests if request.get("tools")), {})
                texts = [str(message["content"]) for message in first.get("messages", ())]
                tools = json.dumps(
                    first.get("tools", ""), ensure_ascii=False, separators=(",", ":")
                )
                sizes.append(len("".join([*texts, tools]).encode()))
                if asked.evidence:  # An earlier answer does not count: it cannot be cited.
                    complete.append(_holds_all(asked.evidence, "".join(texts[-1:])))
    return FirstCalls(statistics.fmean(complete), statistics.fmean(sizes), max(sizes))


def _holds_all(evidence: Sequence[str], text: str) -> bool:
    def bare(text: str) -> str:
        return re.sub(r"[\s*]", "", text)

    shown = bare(text)
    return all(any(bare(one) in shown for one in either.split("|")) for either in evidence)


@asynccontextmanager
async def _stand_in(requests: list[dict[str, Any]]) -> AsyncIterator[ModelChoice]:
    async def complete(request: web.Request) -> web.Response:
        requests.append(body := await request.json())
        part = "delta" if body.get("stream") else "message"
        choice = {"index": 0, part: {"role": "assistant", "content": "-"}, "finish_reason": "stop"}
        reply = json.dumps({"id": "-", "model": body["model"], "choices": [choice]})
        if body.get("stream"):
            events = f"data: {reply}\n\ndata: [DONE]\n\n"
            return web.Response(text=events, content_type="text/event-stream")
        return web.json_response(text=reply)

    app = web.Application(client_max_size=LARGEST_REQUEST)
    app.router.add_post("/chat/completions", complete)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    os.environ["no_proxy"] = ",".join(
        filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])
    )
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        yield ModelChoice(name="openai:stand-in", base_url=url, api_key_env="STAND_IN_KEY")
    finally:
        await runner.cleanup()
