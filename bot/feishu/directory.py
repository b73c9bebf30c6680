"""People and groups. Answers are remembered briefly, failures never."""

import logging
from collections.abc import AsyncIterator

from bot.chat.api_replies import reads_replies
from bot.chat.background import optional
from bot.chat.events import Profile, Room
from bot.chat.protocol import Refused
from bot.feishu.calls import FeishuCalls, FeishuRefusal
from knowledge.clients.feishu_api import Json

OUT_OF_RANGE = 41050
GONE = ("is_frozen", "is_resigned", "is_exited", "is_unjoin")
ROOT_DEPARTMENT = "0"
LISTING_KEPT = 24 * 60
"""Times as long as a look-up, since a listing costs a call for each department."""

logger = logging.getLogger(__name__)
PAGE = {"page_size": "50"}


class FeishuDirectory:
    def __init__(self, calls: FeishuCalls, seconds: float) -> None:
        self._calls = calls
        cache = calls.background.cache
        self.profile = cache(self._profile, seconds)
        self.find = cache(self._find, seconds)
        self.members = cache(self._members, seconds)
        self.group = cache(self._group, seconds)
        # No right depends on a department's name.
        self._department = cache(self._department_name, 3600)
        self._listed = cache(list_mailboxes, seconds * LISTING_KEPT)
        self._met: dict[str, str] = {}  # by enterprise mailbox

    async def _profile(self, user: str) -> Profile:
        try:
            found = (await self._calls("GET contact/v3/users/{}", user))["user"]
        except FeishuRefusal as refusal:
            if refusal.code != OUT_OF_RANGE:
                raise
            logger.info("%s is outside the app's contact range, and so an outsider", user)
            return Profile(user, user, outsider=True)
        if not found.get("status"):
            raise Refused(
                "Feishu does not say whether this person is still employed; "
                "grant the app contact:user.employee:readonly"
            )
        departments = [d for d in found.get("department_ids") or () if d != ROOT_DEPARTMENT]
        department = None
        if departments:
            department = await optional("a department", self._department(departments[0]))
        email, mailbox = (found.get(key, "").lower() for key in ("email", "enterprise_email"))
        if mailbox:
            self._met[mailbox] = user
        return Profile(
            user,
            found.get("name") or user,
            outsider=any(found["status"].get(flag) for flag in GONE),
            email=email or mailbox,
            other_email=mailbox if email not in ("", mailbox) else "",
            title=found.get("job_title") or "",
            department=department or "",
            city=found.get("city") or "",
        )

    @reads_replies
    async def _department_name(self, department: str) -> str:
        try:
            found = await self._calls("GET contact/v3/departments/{}", department)
        except FeishuRefusal as refusal:  # Remembered, since it would be refused again.
            logger.warning("Leaving out a department's name. %s", refusal)
            return ""
        return str(found["department"].get("name", ""))

    async def _find(self, email: str) -> str | None:
        found = await self._calls("POST contact/v3/users/batch_get_id", json={"emails": [email]})
        users = (user["user_id"] for user in found.get("user_list", ()) if user.get("user_id"))
        email = email.lower()
        return (
            next(users, None)
            or await self._still_owner(self._met.get(email), email)
            or await self._still_owner((await self._listed(self._calls)).get(email), email)
        )

    async def _still_owner(self, user: str | None, mailbox: str) -> str | None:
        """A mailbox can pass to someone else."""
        profile = user and await self.profile(user)
        return user if profile and mailbox in (profile.email, profile.other_email) else None

    async def _members(self, name: str) -> frozenset[str]:
        if name.startswith("ou_"):
            return frozenset([name])
        params = {"member_id_type": "open_id", "page_size": "100"}
        if name.startswith("oc_"):
            members = self._calls.pages("GET im/v1/chats/{}/members", name, params=params)
        else:
            members = self._calls.pages(
                "GET contact/v3/group/{}/member/simplelist",
                name,
                params=params | {"member_type": "user"},
                listed="memberlist",
            )
        return frozenset([member["member_id"] async for member in members])

    async def _group(self, chat: str) -> Room:
        found = await self._calls("GET im/v1/chats/{}", chat)
        if "external" not in found:
            raise Refused(f"Feishu does not say who is in {chat}; add the bot to that group")
        return Room(found.get("name") or "", found["external"], found.get("chat_type") == "public")


async def list_mailboxes(calls: FeishuCalls) -> dict[str, str]:
    """The owner of each enterprise mailbox, which Feishu's search by email does not find."""
    return {
        user["enterprise_email"].lower(): user["open_id"]
        async for user in _everyone(calls)
        if user.get("enterprise_email")
    }


async def _everyone(calls: FeishuCalls) -> AsyncIterator[Json]:
    """The range names its topmost departments, and the people who are in none of them."""
    departments = []
    async for reach in calls.whole_pages("GET contact/v3/scopes", params=PAGE):
        departments += reach.get("department_ids", ())
        if users := reach.get("user_ids"):
            found = await calls("GET contact/v3/users/batch", params={"user_ids": users})
            for user in found.get("items", ()):
                yield user
    for top in list(departments):
        below = calls.pages(
            "GET contact/v3/departments/{}/children", top, params=PAGE | {"fetch_child": "true"}
        )
        departments += [department["open_department_id"] async for department in below]
    for department in dict.fromkeys(departments):
        params = PAGE | {"department_id": department}
        async for user in calls.pages("GET contact/v3/users/find_by_department", params=params):
            yield user
