"""Enterprise mailboxes, which Feishu's search by email does not find."""

from collections.abc import AsyncIterator

from bot.feishu.calls import FeishuCalls
from knowledge.clients.feishu_api import Json

PAGE = {"page_size": "50"}


async def list_mailboxes(calls: FeishuCalls) -> dict[str, str]:
    """The owner of each, among everyone in the app's contact range."""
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
