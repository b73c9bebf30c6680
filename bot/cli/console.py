"""`askdesk console`."""

import asyncio
from contextlib import AsyncExitStack
from datetime import UTC, datetime

from bot.chat.protocol import ChatError
from bot.cli.terminal import print_text
from bot.desk.curation import with_experts
from bot.features.console_sign_in import new_link, role_of
from bot.people.directory import People
from bot.people.people_file import read_people
from bot.platforms import configured_chats
from bot.store.curation import CurationEntry
from bot.store.database import open_database
from bot.store.storage import Storage
from config.base import ways_to_name_a_person
from config.errors import SetupError
from config.workspace import Workspace


async def console(workspace: Workspace, person: str) -> None:
    try:
        print_text(await _link(workspace, person.lower() if "@" in person else person))
    except ChatError as error:
        raise SetupError(f"{person} could not be looked up: {error}") from None


async def _link(workspace: Workspace, name: str) -> str:
    http, chats = workspace.settings.http, configured_chats(workspace)
    if not chats:
        raise SetupError(
            "No platform has credentials, so nobody can be looked up. "
            "In `askdesk demo`, the console is one click away in the sidebar."
        )
    async with AsyncExitStack() as stack:
        for chat in chats:
            stack.push_async_callback(chat.close)
        if not (http.public_url or http.port):
            raise SetupError("With http.port: 0 the address is unknown. Set http.public_url.")
        await asyncio.gather(*(chat.verify() for chat in chats))
        database = await stack.enter_async_context(open_database(Storage.of(workspace)))
        async with database() as db:
            settings = with_experts(workspace.settings, await CurationEntry.having(db))
        people = People({chat.platform: chat for chat in chats}, read_people(workspace))
        roster = await people.roster([name])
        if len({person.key for person in roster.people}) != 1:
            why = roster.unmatched.get(name, "that is a group")
            raise SetupError(f"{name}: {why}. Write one person's {ways_to_name_a_person()}.")
        for person in roster.people:
            if await role_of(people, settings, person):
                address, language = http.address(http.port), person.profile.language or "en"
                return await new_link(database, address, person, language, datetime.now(UTC))
    raise SetupError(f"{name} is neither an admin nor an expert. Add them to `admins`.")
