"""Builds and checks chat models."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.request import getproxies

from langchain.chat_models import init_chat_model
from langchain_core.exceptions import ModelAuthenticationError
from langchain_core.language_models import BaseChatModel

from agent.providers.supervised import supervised
from config.errors import SetupError
from config.models import ModelChoice, ModelSettings
from config.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Models:
    """All the models that one platform's turns may reach."""

    settings: ModelChoice
    first: BaseChatModel
    fallbacks: list[BaseChatModel]
    grader: BaseChatModel | None

    @property
    def take_images(self) -> bool:
        if self.settings.images is None:
            return bool((self.first.profile or {}).get("image_inputs"))
        return self.settings.images


async def open_models(
    workspace: Workspace, choice: ModelChoice, setting: str, resources: AsyncExitStack
) -> Models:
    async def opened(settings: ModelSettings, setting: str) -> BaseChatModel:
        model = await resources.enter_async_context(open_model(workspace, settings, setting))
        await verify_key(model, settings, setting)
        return model

    first = await opened(choice, setting)
    fallbacks = [
        await opened(settings, f"{setting}.fallbacks.{index}")
        for index, settings in enumerate(choice.fallbacks)
    ]
    grader = None
    if grading := workspace.settings.middleware.grader:
        grader = await opened(grading.model, "middleware.grader.model") if grading.model else first
    return Models(choice, first, fallbacks, grader)


@asynccontextmanager
async def open_model(
    workspace: Workspace, settings: ModelSettings, setting: str
) -> AsyncIterator[BaseChatModel]:
    """`setting` is where in askdesk.yaml the model is described, for error messages."""
    model = await asyncio.to_thread(_build_model, workspace, settings, setting)
    try:
        yield model
    finally:
        if connections := getattr(model, "http_async_client", None):
            await connections.aclose()


def _build_model(workspace: Workspace, settings: ModelSettings, setting: str) -> BaseChatModel:
    options = settings.model_dump(
        include={"base_url", "temperature", "max_tokens", "timeout", "extra_body"}
    )
    options = {name: value for name, value in options.items() if value not in (None, {})}
    options |= _provider_options(workspace, settings, setting)
    if settings.name.startswith("tongyi:"):
        return supervised(_tongyi(workspace, settings, setting), settings)
    if settings.max_tokens and _is_compatible_server(settings):
        # LangChain would send it as max_completion_tokens, which many such servers ignore.
        options["extra_body"] = {"max_tokens": options.pop("max_tokens"), **settings.extra_body}
    try:
        # Retrying is left to the middleware, which knows about fallbacks.
        model: BaseChatModel = init_chat_model(settings.name, max_retries=0, **options)
    except Exception as error:
        cause = str(error).strip().splitlines()[0]
        raise SetupError(
            f"{setting}.name: {settings.name} cannot be used. {cause} "
            "Write it as provider:model, install that provider's package and set its key."
        ) from None
    return supervised(model, settings)


def _is_compatible_server(settings: ModelSettings) -> bool:
    """Whether it only speaks OpenAI's protocol. A gateway to OpenAI's own models is not one."""
    provider, _, name = settings.name.partition(":")
    openais_own = re.search(r"(^|/)(gpt-|o)\d", name) or ".azure.com" in (settings.base_url or "")
    return provider == "openai" and bool(settings.base_url) and not openais_own


def key_variable(settings: ModelSettings) -> str:
    provider = settings.name.partition(":")[0]
    maker = "dashscope" if provider == "tongyi" else provider
    return settings.api_key_env or f"{maker.upper()}_API_KEY"


def _tongyi(workspace: Workspace, settings: ModelSettings, setting: str) -> BaseChatModel:
    key = workspace.secret(key_variable(settings), f"{setting}.name: {settings.name}")
    try:
        from agent.providers.tongyi import tongyi

        return tongyi(settings, key)
    except ImportError:
        raise SetupError(
            f"{setting}.name: {settings.name} needs the tongyi extra. "
            "In Askdesk's folder, run: pip install '.[tongyi]'"
        ) from None


def _provider_options(
    workspace: Workspace, settings: ModelSettings, setting: str
) -> dict[str, Any]:
    variable = key_variable(settings)
    openai = settings.name.startswith(("openai:", "azure_openai:"))
    # Its own limit of two minutes between chunks would overrule a longer `timeout`.
    options: dict[str, Any] = {"stream_usage": True, "stream_chunk_timeout": None} if openai else {}
    anthropic = settings.name.startswith("anthropic:")
    if openai or anthropic:
        options["require_finish_signal"] = True
    if openai and not settings.base_url:
        # OpenAI's Responses API would keep each request, passages and all.
        options["store"] = False
    if settings.api_key_env or variable in workspace.secrets or (openai and not settings.base_url):
        options["api_key"] = workspace.secret(variable, f"{setting}.name: {settings.name}")
    elif settings.name.startswith("openai:"):
        options["api_key"] = "none"  # Local servers want no key, but the client insists on one.
    if settings.proxy:
        if not (openai or anthropic):
            raise SetupError(
                f"{setting}.proxy works with openai: and anthropic: models only. "
                "Use the provider's OpenAI-compatible address, or set HTTPS_PROXY."
            )
        options["openai_proxy" if openai else "anthropic_proxy"] = settings.proxy
    elif openai and getproxies().keys() <= {"no"}:  # aiohttp lacks some kinds of proxy.
        from agent.providers.openai_transport import AiohttpClient

        # With socket options, which this client never gets, LangChain would warn of NO_PROXY.
        options |= {"http_async_client": AiohttpClient(), "http_socket_options": ()}
    return options


async def verify_key(model: BaseChatModel, settings: ModelSettings, setting: str) -> None:
    """Stop at a key that the provider refuses. An outage is no reason to stop."""
    client = getattr(model, "root_async_client", None)
    try:
        async with asyncio.timeout(5):
            # Listing models costs nothing, where the provider can do it.
            await (client.models.list() if client else model.ainvoke("Reply with OK."))
    except Exception as error:
        status = getattr(error, "status_code", None)
        # OpenAI also answers 401 to a valid key that merely may not list models.
        refused = status == 401 and "missing scopes" not in str(error).lower()
        if refused or isinstance(error, ModelAuthenticationError):
            raise SetupError(
                f"{setting}: the provider refused the key for {settings.name}. "
                f"Put a valid one in {key_variable(settings)}."
            ) from None
        if status not in (401, 403, 404, 405):
            log.warning("%s does not answer (%s)", settings.name, type(error).__name__)
