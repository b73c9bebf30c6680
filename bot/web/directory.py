"""Who is in the playground, and where they can talk."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from bot.chat.events import Profile
from bot.chat.protocol import Refused


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    members: Collection[str] | None = None
    """None stands for everyone."""
    external: bool = False
    private: bool = False

    def includes(self, person: str) -> bool:
        return self.members is None or person in self.members


DEFAULT_PEOPLE = (
    Profile(
        id="employee",
        name="Mia Chen",
        email="employee@example.com",
        title="Product Designer",
        department="Product",
        city="Shanghai",
        timezone="Asia/Shanghai",
    ),
    Profile(
        id="approver",
        name="Omar Reyes",
        email="approver@example.com",
        title="Finance Director",
        department="Finance",
        city="Seattle",
        timezone="America/Los_Angeles",
    ),
    Profile(
        id="admin",
        name="Lin Zhou",
        email="admin@example.com",
        title="IT Administrator",
        department="IT",
        city="Shanghai",
        timezone="Asia/Shanghai",
    ),
)
DEFAULT_CHANNELS = (Channel("general", "general"),)


@dataclass(frozen=True)
class PlaygroundDirectory:
    people: Sequence[Profile]
    channels: Sequence[Channel]
    groups: Mapping[str, Collection[str]]

    def person(self, id: str) -> Profile:
        for person in self.people:
            if person.id == id:
                return person
        raise Refused("The playground has no such person.")

    def channel(self, id: str) -> Channel:
        for channel in self.channels:
            if channel.id == id:
                return channel
        raise Refused("The playground has no such channel.")

    def is_in(self, person: str, chat: str, direct: bool) -> bool:
        if direct:
            return chat == person
        return any(channel.id == chat and channel.includes(person) for channel in self.channels)
