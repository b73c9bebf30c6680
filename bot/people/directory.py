"""Who someone is, across platforms, and whom a list in the settings means."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from bot.chat.events import Place, Profile
from bot.chat.protocol import Chat, ChatError, Refused, Unreachable
from bot.people.people_file import PeopleFileRow
from bot.store.escalations import Escalation
from bot.store.requests import Request
from config.base import Platform


@dataclass(frozen=True)
class Person:
    """One account, with its owner's row of the people file."""

    platform: Platform
    profile: Profile
    record: PeopleFileRow

    @property
    def id(self) -> str:
        return f"{self.platform}:{self.profile.id}"

    @property
    def name(self) -> str:
        return self.profile.name or self.id

    @property
    def email(self) -> str:
        return self.record.email or self.profile.email.lower()

    @property
    def names(self) -> frozenset[str]:
        """Every way in which the settings could name this person."""
        return frozenset({self.id, *emails_of(self.profile), *self.record.names} - {""})

    @property
    def key(self) -> str:
        """The same for both of a person's accounts."""
        return self.email or min(self.names)

    def is_asker_of(self, asked: Escalation | Request) -> bool:
        return not self.names.isdisjoint({asked.asker, asked.asker_key})

    @property
    def dm(self) -> Place:
        return Place.dm(self.platform, self.profile.id)


@dataclass
class Roster:
    """The accounts that some names in the settings stand for."""

    people: list[Person] = field(default_factory=list)
    unmatched: dict[str, str] = field(default_factory=dict)
    """Why a name led to nobody."""
    incomplete: bool = False
    """A platform was down."""


def emails_of(profile: Profile) -> list[str]:
    return [email.lower() for email in (profile.email, profile.other_email) if email]


def names_of(people: Iterable[Person]) -> tuple[str, ...]:
    """One name for someone with two accounts."""
    return tuple({person.key: person.name for person in people}.values())


def split_id(person: str) -> tuple[Platform, str]:
    platform, _, user = person.partition(":")
    return cast(Platform, platform), user


def dm_of(person: str) -> Place:
    return Place.dm(*split_id(person))


class People:
    def __init__(self, chats: Mapping[Platform, Chat], records: Iterable[PeopleFileRow]) -> None:
        self._chats = chats
        self._records = {name: record for record in records for name in record.names}

    async def get(self, person: str) -> Person:
        platform, user = split_id(person)
        profile = await self._chat(platform).profile(user)
        known = (self._records[n] for n in (person, *emails_of(profile)) if n in self._records)
        return Person(platform, profile, next(known, PeopleFileRow()))

    async def is_among(self, person: Person, names: Sequence[str]) -> bool:
        """A look-up that fails counts as no. An outsider must be named, not just in a group."""
        if not person.names.isdisjoint(names):
            return True
        if person.profile.outsider:
            return False
        return any(await asyncio.gather(*(self._stands_for(name, person) for name in names)))

    async def may_be(self, person: Person, other: str, other_key: str) -> bool:
        """Whether this could be the owner of the account `other`. A failed look-up means yes."""
        platform, user = split_id(other)
        if not person.names.isdisjoint({other, other_key}):
            return True
        try:
            if platform == person.platform:
                return False
            if bool(person.email) == ("@" in other_key):  # The other may have a second address.
                return bool(person.email) and not person.names.isdisjoint(
                    (await self.get(other)).names
                )
            # Where one profile hides the email, its platform may still find the account by it.
            if person.email:
                return await self._chat(platform).find(person.email) == user
            return await self._chat(person.platform).find(other_key) == person.profile.id
        except ChatError:
            return True

    async def roster(self, names: Sequence[str]) -> Roster:
        """Every account that these names stand for."""
        roster = Roster()
        for name in names:
            found, why = [], "no connected platform knows this person"
            for platform in self._chats:
                try:
                    for user in sorted(await self._accounts(name, platform)):
                        person = await self.get(f"{platform}:{user}")
                        if name in person.names or not person.profile.outsider:
                            found.append(person)
                except ChatError as error:
                    roster.incomplete |= isinstance(error, Unreachable)
                    why = str(error)
            if not found:
                roster.unmatched[name] = why
            roster.people += [person for person in found if person not in roster.people]
        return roster

    async def _accounts(self, name: str, platform: Platform) -> frozenset[str]:
        """The accounts on one platform that an id, a group or an email stands for."""
        if "@" not in name:
            named_on, user = split_id(name)
            return (
                await self._chats[platform].members(user) if named_on == platform else frozenset()
            )
        listed = self._records.get(name, PeopleFileRow()).account(platform)
        account = listed or await self._chats[platform].find(name)
        return frozenset({account} if account else ())

    async def _stands_for(self, name: str, person: Person) -> bool:
        if "@" in name and person.email:
            return False
        # Where a profile hides the email, the platform may still find the account by it.
        platform = person.platform if "@" in name else split_id(name)[0]
        try:
            same = platform == person.platform
            own = person.profile.id if same else person.record.account(platform)
            own = own or (person.email and await self._chat(platform).find(person.email)) or ""
            if not own or platform not in self._chats:
                return False
            return own in await self._accounts(name, platform)
        except ChatError:
            return False

    def _chat(self, platform: Platform) -> Chat:
        if platform not in self._chats:
            raise Refused(f"{platform} is not connected")
        return self._chats[platform]
