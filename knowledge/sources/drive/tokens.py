"""Access tokens of a Google service account."""

import asyncio
import json
from typing import Any
from urllib.parse import urlsplit

import requests
from google.auth.exceptions import GoogleAuthError, RefreshError
from google.auth.transport.requests import Request
from google.oauth2.service_account import Credentials

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.clients.errors import Refused, Unavailable

KEY = "GOOGLE_APPLICATION_CREDENTIALS"
FILES = "https://www.googleapis.com/auth/drive.readonly"
GROUPS = "https://www.googleapis.com/auth/admin.directory.group.member.readonly"


class DriveTokens:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._settings = workspace.settings.drive
        self._account: Any = None
        self._issued: dict[tuple[str, str | None], Any] = {}
        self._renewing = asyncio.Lock()

    @property
    def email(self) -> str:
        """Of whoever reads the files."""
        own = self._account.service_account_email if self._account else "the service account"
        return self._settings.act_as or own

    async def header(self, scope: str, user: str | None) -> dict[str, str]:
        """As a `user` needs domain-wide delegation."""
        if not self._is_valid(scope, user):
            async with self._renewing:
                if not self._is_valid(scope, user):
                    self._issued[scope, user] = await asyncio.to_thread(self._issue, scope, user)
        return {"Authorization": f"Bearer {self._issued[scope, user].token}"}

    def forget(self) -> None:
        self._issued = {}

    def _is_valid(self, scope: str, user: str | None) -> bool:
        return (scope, user) in self._issued and bool(self._issued[scope, user].valid)

    def _issue(self, scope: str, user: str | None) -> Any:
        self._account = self._account or self._read_key()
        credentials = self._account.with_scopes([scope]).with_subject(user)
        with requests.Session() as session:
            session.trust_env = False  # as for all other calls, the settings name the proxy
            if self._settings.proxy:
                session.proxies = dict.fromkeys(("http", "https"), self._settings.proxy)
            try:
                credentials.refresh(Request(session))
            except GoogleAuthError as error:
                details = error.args[-1] if isinstance(error, RefreshError) else None
                if error.retryable or not (isinstance(details, dict) and "error" in details):
                    raise Unavailable(f"Google gives no token ({type(error).__name__})") from None
                code, remedy = details["error"], f"check {KEY}, drive.act_as and the clock"
                if code in {"unauthorized_client", "access_denied"}:
                    remedy = f"add {scope} to the service account's domain-wide delegation"
                raise Refused(f"Google gives no token ({code}); {remedy}", code=code) from None
        return credentials

    def _read_key(self) -> Any:
        file = self._workspace.path(self._workspace.secret(KEY, "Google Drive"))
        try:
            key = json.loads(file.read_bytes())
            api_url = (self._settings.api_url or "").rstrip("/")
            if api_url and not key["token_uri"].startswith(f"{api_url}/"):
                key["token_uri"] = api_url + urlsplit(key["token_uri"]).path
            return Credentials.from_service_account_info(key)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, LookupError, TypeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is something else"
            raise SetupError(
                f"{KEY} must name a service account's JSON key file: {cause}."
            ) from None
