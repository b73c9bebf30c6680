"""Settings for running the server."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, AnyHttpUrl, Field

from config.base import Address, Group


def _postgres(url: str) -> str:
    try:
        parts = urlsplit(url)
        named = parts.scheme in ("postgres", "postgresql") and parts.path[1:] and parts.port != 0
    except ValueError:  # Its text may quote the password.
        named = False
    if not named:
        raise ValueError("write postgresql://USER@HOST/NAME, or leave it out to use SQLite")
    return url


def _origin(url: str) -> str:
    """As a browser writes it."""
    address = AnyHttpUrl(url)
    if address.path != "/" or address.query or address.fragment or address.username:
        raise ValueError("write only the scheme, host and port, as in https://askdesk.example.com")
    return str(address).removesuffix("/")


class HttpSettings(Group):
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = Field(default=8080, ge=0, le=65535)
    """The port to listen on."""
    public_url: Annotated[Address, AfterValidator(_origin)] | None = None
    """Where people reach the console. Without it, the console answers only on this machine."""

    def address(self, port: int) -> str:
        """Where the console's links lead, given the port that is listened on."""
        return self.public_url or f"http://{'[::1]' if ':' in self.host else '127.0.0.1'}:{port}"


class Price(Group):
    """Of a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    """Of a million tokens sent."""
    output: float = Field(ge=0, allow_inf_nan=False)
    """Of a million tokens written."""
    cached: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """By default, as for other input."""

    def of(self, input: int, output: int, cached: int) -> float:
        """The input includes the cached."""
        discount = 0 if self.cached is None else cached * (self.input - self.cached)
        return (input * self.input + output * self.output - discount) / 1e6


class Prices(Group):
    currency: str = Field(default="USD", max_length=10)
    """Shown beside each cost."""
    models: dict[str, Price] = {}
    """By a model's `name`, with or without its provider."""

    def for_model(self, called: str) -> Price | None:
        named = (p for n, p in self.models.items() if called in (n, n.partition(":")[2]))
        return next(named, None)


class Limits(Group):
    message_characters: int = Field(default=12_000, ge=100)
    """A longer message is refused."""
    waiting_per_person: int = Field(default=20, ge=1)
    """Past this many waiting messages, a person's next are skipped, with one notice a minute."""
    concurrent_turns: int = Field(default=32, ge=1, le=256)
    """Turns at once, on each platform and replica. One person gets at most 3."""
    stale_minutes: float = Field(default=60, gt=0)
    """A question that has waited this long gets an apology in place of an answer."""
    stop_seconds: float = Field(default=20, ge=0)
    """How long a stopping server lets running turns go on, before it hands them over."""
    takeover_seconds: float = Field(default=30, ge=2)
    """A replica that has been silent this long is dead, and the others take its work."""


class Retention(Group):
    conversation_days: int = Field(default=90, ge=1, le=36500)
    """For idle conversations, settled requests, drafts, and the text of questions and traces."""
    record_days: int = Field(default=400, ge=1, le=36500)
    """For usage counts and votes."""


class OperationSettings(Group):
    limits: Limits = Limits()
    retention: Retention = Retention()
    http: HttpSettings = HttpSettings()
    prices: Prices = Prices()
    database: Annotated[str, AfterValidator(_postgres)] | None = Field(default=None, repr=False)
    """A `postgresql://` address, whose password is `PGPASSWORD`. By default, SQLite."""
    qdrant: Address | None = None
    """A Qdrant server, whose key is `QDRANT_API_KEY`. By default, the embedded one."""
