"""Checking and sorting events with lark-oapi, which takes seconds to import."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import lark_oapi as lark
from lark_oapi.core.exception import EventException

from bot.feishu.receiving import MESSAGE, RECALL
from knowledge.clients.feishu_api import Json

QUIET = lark.LogLevel.CRITICAL
"""The SDK logs to stdout, and its lines hold connection tickets and message text."""


@dataclass(frozen=True)
class VerifiedWebhook:
    """A webhook request that is really Feishu's."""

    event: Json | None
    answer: Json


class EventDecoder:
    """Verifies and decrypts events with the SDK, whose own handlers cannot be async."""

    def __init__(self, encrypt_key: str = "", verification_token: str = "") -> None:
        self._caught: list[object] = []
        self._sdk = (
            lark.EventDispatcherHandler.builder(encrypt_key, verification_token, QUIET)
            .register_p2_customized_event(MESSAGE, self._catch)
            .register_p2_customized_event(RECALL, self._catch)
            .register_p2_card_action_trigger(self._catch)
            .build()
        )

    def from_socket(self, payload: bytes) -> Json | None:
        """None for a kind of event that is of no interest."""
        try:
            self._sdk._do_without_validation(payload)
        except EventException:
            return None
        return self._take()

    def from_webhook(self, headers: Mapping[str, str], body: bytes) -> VerifiedWebhook | None:
        """None if the request fails decryption, or the check of its token or signature."""
        request = lark.RawRequest()
        request.headers, request.body = headers, body
        response = self._sdk.do(request)
        if response.status_code == 200:
            return VerifiedWebhook(self._take(), json.loads(response.content))
        if response.content.startswith(b'{"msg":"processor not found'):
            return VerifiedWebhook(None, {})
        return None

    def _catch(self, event: object) -> Json:
        self._caught.append(event)
        return {}

    def _take(self) -> Json | None:
        return json.loads(lark.JSON.marshal(self._caught.pop())) if self._caught else None
