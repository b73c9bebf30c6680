"""One request by someone who has signed in."""

import hmac
from collections.abc import AsyncIterable, Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from time import monotonic
from typing import Any, Literal

from aiohttp import web
from yarl import URL

from bot.console.background_work import BackgroundWork, WorkByName
from bot.console.guard import HEADERS
from bot.console.rendering import ROOT, address, render
from bot.desk.access import readable_by_everyone, unrestricted_for
from bot.desk.csv_text import BYTE_ORDER_MARK, csv_lines
from bot.desk.feature import Refusal
from bot.desk.services import Services
from bot.features.console_sign_in import ConsoleRole
from bot.people.directory import Person
from config.base import PLAYGROUND
from config.language import Language
from config.texts import Text
from config.texts.console import common

PAGE_SIZE = 25
LONGEST_FIELD = 2000


class HttpRefusal(Refusal):
    """With the HTTP status that says why."""

    def __init__(self, why: Text, status: int, **values: object) -> None:
        super().__init__(why, **values)
        self.status = status


@dataclass
class PageContext:
    request: web.Request
    services: Services
    background: WorkByName
    person: Person
    role: ConsoleRole
    language: Language
    secret: str = field(repr=False)
    """The session's."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """The form, or else the query."""
    began: float = field(default_factory=monotonic)

    @property
    def token(self) -> str:
        """What proves that a form came from one of this session's pages."""
        return hmac.new(self.secret.encode(), b"form", "sha256").hexdigest()

    @property
    def in_playground(self) -> bool:
        return self.person.platform == PLAYGROUND

    @property
    def unrestricted(self) -> frozenset[str]:
        """The collections that would answer this person in a channel."""
        return unrestricted_for(self.services, self.person)

    @property
    def writable(self) -> list[str]:
        """The open collections that this person looks after."""
        collections = self.services.settings.collections
        return [name for name, c in collections.items() if c.open and name in self.role.collections]

    @property
    def here(self) -> str:
        """The page to come back to."""
        if self.request.method != "POST":
            return str(self.request.rel_url.without_query_params("done"))
        back = self.given.get("back")
        ours = isinstance(back, str) and back.startswith(f"{ROOT}/") and back.isprintable()
        return str(back) if ours else address()

    @property
    def page_number(self) -> int:
        return self.number("page") or 1

    def is_behind(self, work: BackgroundWork[Any]) -> bool:
        """Work that ended while this page was being made may have left more than it shows."""
        return work.running or work.ended > self.began

    def number(self, name: str) -> int:
        written = self.optional(name)
        return int(written) if written.isdecimal() and len(written) < 10 else 0

    def optional(self, name: str, longest: int | None = LONGEST_FIELD) -> str:
        value = self.given.get(name, "")
        value = value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""
        if longest and len(value) > longest:
            raise Refusal(common.TOO_LONG, longest=longest)
        return value.replace("\0", "").encode(errors="replace").decode()

    def required(self, name: str, longest: int = LONGEST_FIELD) -> str:
        if not (value := self.optional(name, longest)):
            raise Refusal(common.EMPTY_FIELD)
        return value

    async def visible(self, sources: Iterable[str]) -> dict[str, str]:
        """Those that every employee may read now, with their collections. Name no others."""
        return await readable_by_everyone(self.services, self.person, sources)

    async def managed(self, source: str) -> str:
        """The collection of a document that this person looks after."""
        collection = (await self.visible([source])).get(source, "")
        if collection not in self.role.collections:
            raise HttpRefusal(common.NOT_FOUND, 404)
        return collection

    def local(self, moment: datetime | float) -> str:
        if not isinstance(moment, datetime):
            moment = datetime.fromtimestamp(moment, UTC)
        return f"{moment.astimezone(self.services.settings.timezone):%Y-%m-%d %H:%M}"

    def with_query(self, **changes: object) -> str:
        return str(URL(self.here).update_query({k: str(v) for k, v in changes.items()}))

    async def page(self, template: str, /, status: int = 200, **values: object) -> web.Response:
        done = common.DONE.get(self.request.query.get("done", ""))
        return await render(template, self.language, status, context=self, done=done, **values)

    def back(self, done: str = "", to: str = "") -> web.Response:
        """`done` is a key of `common.DONE`, so no link can put words of its own on a page."""
        place = URL(to or self.here).update_query({"done": done} if done else {})
        return web.Response(status=303, headers={"Location": str(place)})

    async def spreadsheet(
        self, name: str, batches: AsyncIterable[Iterable[Iterable[object]]]
    ) -> web.StreamResponse:
        saved_as = {"Content-Disposition": f'attachment; filename="askdesk-{name}.csv"'}
        response = web.StreamResponse(headers=HEADERS | saved_as)
        response.content_type, response.charset = "text/csv", "utf-8"
        await response.prepare(self.request)
        await response.write(BYTE_ORDER_MARK.encode())
        async for rows in batches:
            await response.write(csv_lines(rows).encode(errors="replace"))
        return response


Method = Literal["GET", "POST"]
PageHandler = Callable[[PageContext], Awaitable[web.StreamResponse]]


@dataclass(frozen=True)
class PageRoute:
    method: Method
    path: str
    handle: PageHandler
    experts: bool
    """Whether experts may use it too."""
    largest_form: int


ROUTES: list[PageRoute] = []


def route(
    method: Method, path: str, *, experts: bool = False, largest_form: int = 2**20
) -> Callable[[PageHandler], PageHandler]:
    def register(handle: PageHandler) -> PageHandler:
        ROUTES.append(PageRoute(method, path, handle, experts, largest_form))
        return handle

    return register
