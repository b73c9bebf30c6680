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


DEFAULT_PEOPLE = tuple(
    Profile(id, name, email=f"{id}@example.com", title=job, department=team, city=city, timezone=tz)
    for id, name, job, team, city, tz in (
        ("employee", "Mia Chen", "Product Designer", "Product", "Shanghai", "Asia/Shanghai"),
        ("approver", "Omar Reyes", "Finance Director", "Finance", "Seattle", "America/Los_Angeles"),
        ("admin", "Lin Zhou", "IT Administrator", "IT", "Shanghai", "Asia/Shanghai"),
    )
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
