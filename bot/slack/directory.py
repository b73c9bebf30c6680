"""Looks up people, groups and channels."""

import asyncio

from bot.chat.api_replies import reads_replies
from bot.chat.background import optional
from bot.chat.events import Place, Profile, Room
from bot.slack.api import BotIdentity, Json, SlackApi, SlackRefusal
from config.language import Language

_FEW_MEMBERS = 20  # above this, listing the workspace takes fewer calls than asking about each
_LANGUAGES: dict[str, Language] = {"en": "en", "zh": "zh"}
_CUSTOM_FIELDS = {"department": "department", "部门": "department", "city": "city", "城市": "city"}


class SlackDirectory:
    def __init__(self, api: SlackApi) -> None:
        self._api = api
        cache, seconds = api.background.cache, api.settings.cache_seconds
        self._users = cache(self._read_user, seconds)
        self._emails = cache(self._read_email, seconds)
        self._groups = cache(self._read_group, seconds)
        self._channels = cache(self._read_channel, seconds)
        self._details = cache(self._read_details, seconds * 10)
        self._field_names = cache(self._read_field_names, seconds * 10)
        self._insiders = cache(self._read_insiders, seconds * 10)
        self._changed_since_listed: set[str] = set()
        self._dms: dict[str, str] = {}

    async def profile(self, user: str) -> Profile:
        describing = optional("a department and city", self._details(user))
        record, found = await asyncio.gather(self._users(user), describing)
        card, details = record.get("profile", {}), found or {}
        return Profile(
            id=user,
            name=card.get("real_name") or card.get("display_name") or record.get("name", user),
            outsider=record.get("deleted", False) or _outside(record, await self._api.identity()),
            email=(card.get("email") or "").lower(),
            title=card.get("title") or "",
            department=details.get("department", ""),
            city=details.get("city", ""),
            timezone=record.get("tz") or "",
            language=_LANGUAGES.get((record.get("locale") or "")[:2]),
        )

    async def team_of(self, user: str) -> str:
        return str((await self._users(user))["team_id"])

    async def find(self, email: str) -> str | None:
        return await self._emails(email.lower())

    async def members(self, name: str) -> frozenset[str]:
        return await self._groups(name) if name.startswith("S") else frozenset({name})

    async def room(self, place: Place) -> Room:
        if place.direct:
            person = await self.profile(place.chat)
            return Room(person.name, person.outsider)
        channel, members = await self._channels(place.chat)
        shared = channel.get("is_ext_shared") or channel.get("is_pending_ext_shared")
        public = channel.get("is_private") is False and not channel.get("is_mpim")
        outsiders = bool(shared) or await self._any_outside(members)
        return Room(channel.get("name", ""), outsiders, public)

    async def channel_of(self, place: Place) -> str:
        if not place.direct:
            return place.chat
        if place.chat not in self._dms:
            opened = await self._api.call("conversations.open", users=place.chat)
            self.note_dm(place.chat, opened["channel"]["id"])
        return self._dms[place.chat]

    def note_dm(self, user: str, channel: str) -> None:
        self._dms[user] = channel

    def note_change(self, event: Json) -> None:
        """Forget what an event has made untrue, so that a guest is noticed on joining."""
        match event["type"]:
            case "user_change":
                self._users.cache_invalidate(event["user"]["id"])
                self._changed_since_listed.add(event["user"]["id"])
            case "subteam_members_changed":
                self._groups.cache_invalidate(event["subteam_id"])
            case _:
                self._channels.cache_invalidate(event["channel"])

    async def _any_outside(self, members: frozenset[str]) -> bool:
        us = await self._api.identity()
        members -= {us.user}
        if len(members) > _FEW_MEMBERS:
            members -= await self._insiders() - self._changed_since_listed
        unknown = sorted(members)
        for start in range(0, len(unknown), _FEW_MEMBERS):
            batch = unknown[start : start + _FEW_MEMBERS]
            for record in await asyncio.gather(*map(self._users, batch)):
                if _outside(record, us) and not record.get("deleted"):
                    return True
        return False

    async def _read_user(self, user: str) -> Json:
        answer = await self._api.call("users.info", user=user, include_locale=True)
        return dict(answer["user"])

    async def _read_insiders(self) -> frozenset[str]:
        us = await self._api.identity()
        listed_anew = set(self._changed_since_listed)
        everyone = self._api.pages("users.list", "members")
        insiders = frozenset([user["id"] async for user in everyone if not _outside(user, us)])
        self._changed_since_listed -= listed_anew
        return insiders

    async def _read_field_names(self) -> dict[str, str]:
        """Department and city are custom profile fields, with ids of each workspace's own."""
        answer = await self._api.call("team.profile.get", patience=0)
        fields = answer.get("profile", {}).get("fields", ())
        labels = {field.get("id"): field.get("label", "").lower() for field in fields}
        return {
            id: _CUSTOM_FIELDS[label] for id, label in labels.items() if label in _CUSTOM_FIELDS
        }

    @reads_replies
    async def _read_details(self, user: str) -> dict[str, str]:
        try:
            if not (names := await self._field_names()):
                return {}
            answer = await self._api.call("users.profile.get", user=user, patience=0)
        except SlackRefusal:
            return {}
        fields = answer["profile"].get("fields") or {}
        return {
            name: str(fields[id].get("value", "")) for id, name in names.items() if id in fields
        }

    async def _read_email(self, email: str) -> str | None:
        try:
            return str((await self._api.call("users.lookupByEmail", email=email))["user"]["id"])
        except SlackRefusal as rejection:
            if rejection.code == "users_not_found":
                return None
            raise

    async def _read_group(self, group: str) -> frozenset[str]:
        return frozenset((await self._api.call("usergroups.users.list", usergroup=group))["users"])

    async def _read_channel(self, channel: str) -> tuple[Json, frozenset[str]]:
        async def read_members() -> frozenset[str]:
            members = self._api.pages("conversations.members", "members", channel=channel)
            return frozenset([member async for member in members])

        info, members = await asyncio.gather(
            self._api.call("conversations.info", channel=channel), read_members()
        )
        return info["channel"], members


def _outside(user: Json, us: BotIdentity) -> bool:
    """`is_stranger` is no help: it is false for an outsider who shares a channel with us."""
    if user.get("is_restricted") or user.get("is_ultra_restricted"):
        return True
    enterprise = user.get("enterprise_user", {}).get("enterprise_id")
    return user.get("team_id") != us.team and not (enterprise and enterprise == us.enterprise)
