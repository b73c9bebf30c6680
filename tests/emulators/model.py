"""A chat model whose answers come from a plain function, behind each provider's protocol."""

import asyncio
import inspect
import itertools
import re
from collections import namedtuple
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from aiohttp import web

from tests.emulators.model_apis import Refusal, anthropic, chat, check_order, dashscope, responses

KEY = "sk-loopback"
APIS = {"chat": chat, "responses": responses, "anthropic": anthropic, "dashscope": dashscope}
WRONG_KEY = Refusal(401, "Incorrect API key provided.")

Usage = namedtuple("Usage", "read written cached")


@dataclass
class Prompt:
    """One request, as a script sees it."""

    body: dict
    messages: list  # In the form of Chat Completions, whatever the protocol.
    tools: list

    @property
    def text(self):
        return "\n".join(_text(message) for message in self.messages)

    @property
    def system(self):
        return "".join(_text(m) for m in self.messages if m["role"] == "system")

    @property
    def question(self):
        asked = [_text(message) for message in self.messages if message["role"] == "user"]
        return asked[-1].rpartition("</search_results>")[2].strip()

    @property
    def results(self):
        """Of the tools called since the question."""
        since = itertools.takewhile(lambda m: m["role"] != "user", reversed(self.messages))
        return [_text(message) for message in since if message["role"] == "tool"][::-1]

    @property
    def passages(self):
        found = re.findall(r"<passage>\n\[(\d+)\] (.*?)\n</passage>", self.text, re.DOTALL)
        return {int(number): text for number, text in found}

    def number_of(self, phrase):
        return next(number for number, text in self.passages.items() if phrase in text)


@dataclass
class Reply:
    chunks: list = field(default_factory=list)  # See `_pieces`. An iterator may be endless.
    calls: list = field(default_factory=list)  # (name, arguments as a dict or as raw text)
    reasoning: str = ""
    status: int = 200  # Or `DIE`, to hang up with none.
    error: str = "The scripted server failed."
    ending: str | None = "stop"  # In the words of Chat Completions.

    @property
    def text(self):
        chunks = self.chunks if isinstance(self.chunks, list) else []
        return "".join(chunk for chunk in chunks if isinstance(chunk, str))


@dataclass
class Thought:
    text: str


DIE, KEEP_ALIVE = object(), object()


def call(name, **arguments):
    return Reply(calls=[(name, arguments)])


def repeat_the_first_passage(prompt):
    if not prompt.passages:
        return "Hello there."
    return f"{prompt.passages[1]} [1]"


class ModelServer:
    """`script` takes a `Prompt` and returns a text or a `Reply`. `api` decides the settings."""

    def __init__(self, script=repeat_the_first_passage, api="chat"):
        self.script, self.api = script, api
        self.prompts = []
        self.refusals = []
        self.checks_order = True

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 2**20)
        app.add_routes(web.post(api.PATH, partial(self._answer, api)) for api in APIS.values())
        app.add_routes([web.get("/v1/models", self._models)])
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self._origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self._origin}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def settings(self, **more):
        api = APIS[self.api]
        key = {} if api is chat else {"api_key_env": "OPENAI_API_KEY"}
        return {"name": api.NAME, "base_url": self._origin + api.BASE, **key, **more}

    def secrets(self):
        return {"OPENAI_API_KEY": KEY}

    async def _models(self, request):
        if _has_key(request):
            return web.json_response({"object": "list", "data": []})
        return _refuse(chat, WRONG_KEY)

    async def _answer(self, api, request):
        if not _has_key(request):
            return _refuse(api, WRONG_KEY)
        body = await request.json()
        try:
            prompt = Prompt(body, *api.read(body))
            if self.checks_order:
                check_order(prompt.messages)
        except Refusal as refusal:
            self.refusals.append(refusal.message)
            return _refuse(api, refusal)
        self.prompts.append(prompt)
        reply = self.script(prompt)
        reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, str):
            reply = Reply(re.findall(r".{1,40}", reply, re.DOTALL))
        if reply.status is DIE:
            request.transport.abort()
            return web.Response()
        if reply.status != 200:
            return _refuse(api, Refusal(reply.status, reply.error))
        read = len(prompt.text) // 4
        usage = Usage(read, len(reply.text) // 4 + 1, cached=read // 2)
        if api is chat and not body.get("stream"):
            return web.json_response(chat.whole(body, reply, usage))
        assert body.get("stream") or request.headers["X-DashScope-SSE"] == "enable"
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        with suppress(ConnectionError):
            async for event in api.events(body, reply, _pieces(reply, request, response), usage):
                await response.write(event.encode())
        return response


async def _pieces(reply, request, response):
    """Each text, and whether it is reasoning. The other chunks are things to do in between."""
    if reply.reasoning:
        yield reply.reasoning, True
    for chunk in reply.chunks:
        if isinstance(chunk, str):
            yield chunk, False
        elif isinstance(chunk, Thought):
            yield chunk.text, True
        elif chunk is KEEP_ALIVE:
            await response.write(b": keep-alive\n\n")
        elif chunk is DIE:
            request.transport.abort()
            raise ConnectionAbortedError
        else:
            await (chunk.wait() if isinstance(chunk, asyncio.Event) else asyncio.sleep(chunk))


def _text(message):
    content = message.get("content") or ""
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content)
    return content


def _has_key(request):
    given = request.headers.get("x-api-key") or request.headers.get("Authorization", "")
    return given.removeprefix("Bearer ") == KEY


def _refuse(api, refusal):
    return web.json_response(api.error(refusal), status=refusal.status)
