"""What the emulators share: a server that can fail, and the same words for arranging documents.

    async with ConfluenceCloud() as site:
        top = site.top(readers=EVERYONE)
        site.groups["finance"] = {"fay@example.com"}
        site.add(top, "Budget", "…", readers={"finance", "ann@example.com"})

`site.settings` and `site.secrets` configure Askdesk for it, and `site.address(top)` is the source.
"""

import itertools
import json
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web
from aiohttp.test_utils import TestServer

EVERYONE = frozenset({"staff"})
PEOPLE = ("ann@example.com", "bob@example.com", "fay@example.com")
LONG_AGO = 1_780_000_000  # 28 May 2026
SIGNATURE = "key=a%2Fb%3A%7E"


@dataclass(eq=False)
class Doc:
    """A space, page, folder, file or thread."""

    id: str
    kind: str
    title: str
    text: str | bytes = ""
    parent: "Doc | None" = None
    readers: set | frozenset | None = None  # emails and group names; None to inherit
    status: str = "current"  # or archived, trashed
    version: int = 1
    edited: float = LONG_AGO
    hidden: bool = False  # from the token's account
    more: dict = field(default_factory=dict)

    @property
    def chain(self):
        return [*(self.parent.chain if self.parent else ()), self]

    @property
    def when(self):
        return iso(self.edited)


@dataclass
class Fault:
    path_holds: str
    answer: object  # makes the response
    times: float


class Service:
    top_kind, page_kind, doc_type = "space", "page", Doc
    collection = {}  # what a collection has to say, to take anything from it
    trusted_minutes = 15  # how long Askdesk's docs say that an open collection relies on it

    def __init__(self):
        self.docs = {}
        self.groups = {"staff": set(PEOPLE)}
        self.page_size = 1000  # a service may return fewer than it was asked for
        self.lists_nothing = False
        self.calls = []
        self.fetched = []  # the documents whose content was handed out
        self.faults = []
        self.downloads = []  # the headers that reached the host of files
        self._ids = itertools.count(1001)

    async def __aenter__(self):
        app, files = web.Application(middlewares=[self._gateway]), web.Application()
        for route, handler in self.routes().items():
            app.router.add_route(*route.split(), handler)
        files.router.add_get("/{id}", self._file)
        self._servers = [TestServer(app, access_log=None), TestServer(files, access_log=None)]
        for server in self._servers:
            await server.start_server()
        self.url, self.files_url = (str(s.make_url("")).rstrip("/") for s in self._servers)
        return self

    async def __aexit__(self, *_):
        for server in self._servers:
            await server.close()

    def top(self, title="Handbook", readers=EVERYONE, **more):
        """A space, or what the service has instead."""
        return self.add(None, title, readers=readers, **{"kind": self.top_kind, **more})

    def add(self, parent, title, text="text", kind=None, **more):
        kind = kind or self.page_kind
        doc = self.doc_type(self.new_id(kind), kind, title, text, parent, **more)
        self.docs[doc.id] = doc
        return doc

    def edit(self, doc, text):
        doc.text, doc.version, doc.edited = text, doc.version + 1, doc.edited + 86_400

    def delete(self, doc):
        del self.docs[doc.id]

    def move(self, doc, parent):
        doc.parent = parent

    def fail(self, path_holds="", status=502, times=float("inf"), headers=None, body=None):
        def answer():
            if body is None:
                return web.Response(status=status, text="<h1>Trouble</h1>", headers=headers)
            return web.json_response(body, status=status, headers=headers)

        self.faults.append(Fault(path_holds, answer, times))

    def throttle(self, seconds, times=float("inf")):
        self.fail(status=429, times=times, headers={"Retry-After": str(seconds)})

    def new_id(self, kind):
        return str(next(self._ids))

    def names_of(self, email):
        return {email, *(name for name, members in self.groups.items() if email in members)}

    def paged(self, found, start, limit, most):
        """The page, and where the next one starts."""
        if int(limit) > most:
            raise web.HTTPBadRequest(text=f"the limit is {most}")
        end = int(start or 0) + min(int(limit), self.page_size)
        return found[int(start or 0) : end], str(end) if end < len(found) else None

    def elsewhere(self, doc):
        """A redirect to the host of files."""
        self.fetched.append(doc)
        signed = f"{self.files_url}/{doc.id}?{SIGNATURE}"
        return web.Response(status=302, headers={"Location": signed})

    async def _file(self, request):
        self.downloads.append(dict(request.headers))
        if request.rel_url.raw_query_string != SIGNATURE:
            raise web.HTTPForbidden
        return web.Response(body=self.bytes_of(self.docs[request.match_info["id"]]))

    def bytes_of(self, doc):
        return doc.text.encode() if isinstance(doc.text, str) else doc.text

    @web.middleware
    async def _gateway(self, request, handler):
        self.calls.append(f"{request.method} {request.path_qs}")
        for fault in self.faults:
            if fault.times and fault.path_holds in request.path_qs:
                fault.times -= 1
                return fault.answer()
        try:
            answer = self.refusal(request)
            answer = await handler(request) if answer is None else answer
        except LookupError:
            answer = self.not_found()
        if isinstance(answer, web.Response):
            return answer
        if log := os.environ.get("EMULATOR_ANSWERS"):  # to check them against published schemas
            with open(log, "a") as file:  # noqa: PTH123
                print(json.dumps([type(self).__name__, request.path, answer]), file=file)
        return web.json_response(answer)


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
