"""The departments, user groups and chats that someone is in, named as collaborators are."""

from collections.abc import Callable, Sequence

from knowledge.clients.errors import Refused
from knowledge.clients.lanes import in_lanes
from knowledge.permissions.authority import Employee
from knowledge.sources.feishu.client import SCOPE_MISSING, FeishuClient

CONTACT = "/open-apis/contact/v3"


class FeishuPeople:
    def __init__(self, client: FeishuClient) -> None:
        self._client = client

    async def memberships(
        self, employee: Employee, in_use: Callable[[str], Sequence[str]]
    ) -> list[tuple[str, str]]:
        """Pairs of a member type and an id. Only the types that are in use are asked about."""
        if not (user := await self._open_id(employee)):
            return []
        found = [("openid", user)]
        if in_use("opendepartmentid"):
            found += [("opendepartmentid", id) for id in await self._departments(user)]
        if in_use("groupid"):
            path = f"{CONTACT}/group/member_belong"
            groups = await self._client.listed(path, "group_list", member_id=user, page_size=500)
            found += [("groupid", id) for id in groups]
        chats = in_use("openchat")
        members = await in_lanes(self._members, chats)
        return found + [("openchat", c) for c, m in zip(chats, members, strict=True) if user in m]

    async def _open_id(self, employee: Employee) -> str | None:
        ids = [a.removeprefix("feishu:") for a in employee.accounts if a.startswith("feishu:")]
        if not ids and employee.emails:
            asked = {"emails": sorted(employee.emails)}
            users = (await self._client.post(f"{CONTACT}/users/batch_get_id", asked))["user_list"]
            ids = [user["user_id"] for user in users if user.get("user_id")]
        return min(ids, default=None)

    async def _departments(self, user: str) -> list[str]:
        """What is shared with a department is shared with those below it."""
        own = (await self._client.get(f"{CONTACT}/users/{user}"))["user"].get(
            "department_ids"
        ) or []
        found = list(own)
        for id in set(own) - {"0"}:
            path = f"{CONTACT}/departments/parent"
            above = await self._client.listed(path, "items", department_id=id, page_size=50)
            found += [department["open_department_id"] for department in above]
        return found

    async def _members(self, chat: str) -> set[str]:
        """None of a chat that the bot is not in."""
        try:
            path = f"/open-apis/im/v1/chats/{chat}/members"
            return {m["member_id"] for m in await self._client.listed(path, "items", page_size=100)}
        except Refused as refusal:
            if refusal.code == str(SCOPE_MISSING):
                raise
            return set()
