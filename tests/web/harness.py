"""Serves a playground in front of a desk that does what a test tells it."""

from contextlib import asynccontextmanager

from aiohttp import web

from bot.chat.cards import Button, Card, Checkbox, Field, Form, Quote, Source, TextInput
from bot.chat.events import Reaction

ANSWER = Card(
    text="Your **side brush** is worn [1]. See [the shop](https://shop.example.com/).",
    sources=(Source(1, "Consumables", "Side brush", passage="Undo the screw in the middle."),),
)
REQUEST = Card(
    title="Mia Chen asks for finance",
    fields=(Field("Question", "What was our revenue?"),),
    quotes=(Quote("Results", "Revenue was $48.2 million."),),
    buttons=(Button("Approve", "approve", "7", "primary"), Button("Edit", "edit", "7")),
    tone="attention",
    private=True,
)
EDIT = Form(
    "Edit the request",
    (
        TextInput("query", "Search for", "revenue", required=True),
        Checkbox("keep", "Results", True, "Q4 | <b>48</b>"),
    ),
    submit=Button("Preview", "preview", "7", "primary"),
    cancel=Button("Cancel", "cancel", "7"),
)


class ScriptedDesk:
    def __init__(self, settings):
        self.settings = settings
        self.messages = []
        self.revisions = []
        self.clicks = []
        self.reactions = {}  # by action
        self.broken = False

    async def receive(self, message):
        if self.broken:
            raise OSError("The disk is full")
        self.messages.append(message)

    async def revise(self, revision):
        self.revisions.append(revision)

    async def click(self, click):
        self.clicks.append(click)
        return self.reactions.get(click.action, Reaction())

    async def home(self, platform, user, chosen=None):
        return Card(text=f"{'欢迎' if chosen == 'zh' else 'Welcome'}, {user}.")


@asynccontextmanager
async def serving(playground, desk, port=0):
    app = web.Application()
    app.add_routes(playground.routes(desk))
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await playground.close()
        await runner.cleanup()
