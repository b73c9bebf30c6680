"""Finds an employee's Confluence account, which no call looks up by email."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence

from knowledge.clients.errors import NotFound
from knowledge.clients.lanes import in_lanes
from knowledge.clients.service_client import Json
from knowledge.permissions.authority import Employee
from knowledge.sources.confluence.edition import Edition


class ConfluencePeople:
    def __init__(self, edition: Edition, accounts: Mapping[str, str]) -> None:
        self._edition = edition
        self._given = accounts
        self._learning = asyncio.Lock()
        self._names: dict[str, str] = {}
        self.emails: dict[str, str] | None = None
        """By account, and empty where it is hidden. None until they have been learnt."""

    async def learn(self, users: Sequence[str], groups: Sequence[str]) -> None:
        """Only these users and the members of these groups can read more than everyone can."""
        async with self._learning:
            emails, id = dict(self.emails or {}), self._edition.user_id
            members = [m for some in await in_lanes(self._members, groups) for m in some if id in m]
            emails |= {member[id]: _email(member) for member in members if "email" in member}
            unknown = sorted({*users, *(member[id] for member in members)} - emails.keys())
            found = await in_lanes(self.user, unknown)
            self.emails = emails | dict(zip(unknown, map(_email, found), strict=True))

    async def account_of(self, employee: Employee) -> str | None:
        """Checked afresh, since an account can be closed, and an email can pass to someone else."""
        given = [self._given[email] for email in sorted(employee.emails) if email in self._given]
        learnt = [id for id, email in (self.emails or {}).items() if email in employee.emails]
        for account in (*given, *learnt):
            user = await self.user(account)
            active = (user.get("accountStatus") or user.get("status")) in {
                None,
                "active",
                "current",
            }
            if user and active and (account in given or _email(user) in employee.emails):
                return account
        return None

    async def groups_of(self, account: str) -> list[str]:
        asked = {self._edition.user_argument: account}
        groups = await self._edition.results("/rest/api/user/memberof", **asked)
        return [self._edition.group_id(group) for group in groups]

    async def name_of(self, account: str) -> str:
        if account not in self._names:
            self._names[account] = (await self.user(account)).get("displayName") or ""
        return self._names[account]

    async def user(self, account: str) -> Json:
        """Empty if there is none."""
        with contextlib.suppress(NotFound):
            asked = {self._edition.user_argument: account}
            return dict(await self._edition.get("/rest/api/user", **asked))
        return {}

    async def _members(self, group: str) -> list[Json]:
        with contextlib.suppress(NotFound):  # a deleted group stays in restrictions
            return await self._edition.results(self._edition.members_path(group), limit=200)
        return []


def _email(user: Json) -> str:
    """Data Center often has it only as the user name."""
    name = user.get("username") or ""
    return str(user.get("email") or (name if "@" in name else "")).lower()
