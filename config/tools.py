"""Settings of the tools beyond search."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from config.base import Address, Group


def _switch(value: Any) -> Any:
    return {} if value is True else None if value is False else value


Switch = BeforeValidator(_switch)
"""For an optional group: `true` is its defaults, `false` turns it off."""


class WeatherSettings(Group):
    forecast_url: Address = "https://api.open-meteo.com/v1/forecast"
    """Open-Meteo's forecasts."""
    geocoding_url: Address = "https://geocoding-api.open-meteo.com/v1/search"
    """Open-Meteo's search for places."""


class WebSearchSettings(Group):
    base_url: Address = "https://api.tavily.com"
    """Tavily's API."""
    results: int = Field(default=5, ge=1, le=20)
    """How many results a search gives."""
    domains: list[str] = []
    """Search only these sites."""


class McpServer(Group):
    command: list[str] = []
    """The program and its arguments, for a server on stdio."""
    env: list[str] = []
    """The variables that the program is given. It sees no other secret."""
    url: Address | None = None
    """Its address, for a server on HTTP."""
    token_env: str | None = None
    """The variable that holds the bearer token for `url`."""
    only: list[str] | None = None
    """Which of its tools to take."""
    identify: bool = False
    """Tell it who is asking in every call, and not only in those of `tools.confirm`."""

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        if self.env if self.url else self.token_env:
            raise ValueError("env goes with command, and token_env with url")
        return self


class ToolSettings(Group):
    weather: Annotated[WeatherSettings | None, Switch] = None
    """With `true`, the model can look up the weather."""
    web_search: Annotated[WebSearchSettings | None, Switch] = None
    """With `true`, the model can search the web. Needs `TAVILY_API_KEY`."""
    mcp: dict[str, McpServer] = {}
    """MCP servers, whose tools the model gets."""
    python: list[str] = []
    """The company's own tools, each as `module:name`."""
    safe: list[str] = []
    """Those of the company's own tools that only read, and need no approval."""
    confirm: list[str] = []
    """Those that change something for the asker, who sees the arguments and clicks first."""
    timeout: float = Field(default=60, gt=0)
    """Seconds for one call."""
    result_characters: int = Field(default=20_000, ge=100)
    """A result is cut at this length."""
