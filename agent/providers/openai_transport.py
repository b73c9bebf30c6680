"""OpenAI's client on aiohttp, which reads a streamed reply with far less CPU than its default."""

from typing import Any

import httpx2
from openai import DefaultAioHttpClient


class AiohttpClient(DefaultAioHttpClient):
    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            return await super().send(request, **options)
        except httpx2.TimeoutException as error:
            if isinstance(error.__cause__, TimeoutError):
                raise
            # It calls a refused or dropped connection a timeout too, and those are not retried.
            raise httpx2.ConnectError(str(error), request=request) from error.__cause__
