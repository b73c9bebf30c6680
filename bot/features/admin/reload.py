"""The `reload` command."""

from operator import attrgetter

from bot.chat.cards import Card, Quote, clip
from bot.desk.context import MessageContext
from bot.desk.feature import Command, Feature, on_command
from bot.desk.services import Services
from bot.desk.settings_in_force import OnlyAccessApplied, SettingsInForce
from bot.jobs.replicas import tell_replicas
from config.base import platform_settings
from config.errors import SetupError
from config.texts import commands

FIXED_AT_START = (
    *platform_settings(),
    *("http", "database", "qdrant"),
    *("limits.concurrent_turns", "limits.stop_seconds", "limits.takeover_seconds"),
)


class Reloading(Feature):
    def __init__(self, services: Services, in_force: SettingsInForce) -> None:
        super().__init__(services)
        self._in_force = in_force
        self._at_start = services.settings

    @on_command(Command(commands.RELOAD_USAGE, commands.RELOAD_HELP, admin=True, private=True))
    async def _reload(self, context: MessageContext, _: str) -> None:
        language = context.language
        try:
            await self._in_force.reload(for_all=True)
        except SetupError as error:
            following = await self.services.database.read(self._in_force.are_ours)
            lead = commands.RELOAD_FAILED if following else commands.STOPPED
            lead = commands.ONLY_ACCESS if isinstance(error, OnlyAccessApplied) else lead
            problem = Quote(commands.PROBLEM(language), clip(str(error), 2000))
            card = Card(text=lead(language), quotes=(problem,), tone="bad", language=language)
        else:
            await tell_replicas(self.services.database, "reload")
            old, new = self._at_start, self.services.settings
            fixed = [n for n in FIXED_AT_START if attrgetter(n)(old) != attrgetter(n)(new)]
            note = commands.NEEDS_RESTART(language, settings=", ".join(fixed)) if fixed else ""
            card = Card(text=commands.RELOADED(language), note=note, tone="good", language=language)
        await context.reply.send(card)
