"""Google Drive, as a library's connector."""

from collections.abc import Sequence, Set

from yarl import URL

from config.settings import Settings
from config.workspace import Workspace
from knowledge.clients.errors import NotFound, Refused
from knowledge.clients.lanes import in_lanes
from knowledge.permissions.authority import Employee
from knowledge.sources.drive.client import DriveClient, resource_key
from knowledge.sources.drive.tokens import FILES
from knowledge.sources.drive.walk import DriveWalk
from knowledge.sources.library.connector import Connector
from knowledge.sources.library.listing import Item, Listing
from knowledge.sources.scan import Fetched
from knowledge.sources.service import Finding

OFFICE = "application/vnd.openxmlformats-officedocument."
FORMATS = {
    "document": f"{OFFICE}wordprocessingml.document",
    "spreadsheet": f"{OFFICE}spreadsheetml.sheet",
    "presentation": f"{OFFICE}presentationml.presentation",
}
EXPORT_HOST = "docs.google.com"
WHOLE_ORGANISATION = "CUSTOMER"
GROUPS_AT_ONCE = 16
FEW_GROUPS = 64
"""So many are each asked about an asker. Of more, only those that held them at the last refresh."""


class Drive(Connector):
    service, site, memory_name = "Google Drive", "workspace", "drive"
    addresses = "a folder, a shared drive or a file"
    opening = "a link does not count; drive.everyone names your domain, or a group of all staff"

    def __init__(self, workspace: Workspace) -> None:
        self._settings = workspace.settings.drive
        self._client = DriveClient(workspace)
        self._everyone = self._settings.everyone or _own_domain(workspace.settings)
        self._last_members: dict[str, Set[str]] = {}

    async def list(self, listing: Listing) -> None:
        await DriveWalk(self._client, listing, self.principal, self._everyone).run()

    async def fetch(self, item: Item) -> Fetched:
        client, key = self._client, resource_key(item.id, item.facts.get("key"))
        if not (form := FORMATS.get(item.kind)):
            url = client.files(f"/{item.id}", alt="media")
            return Fetched(await client.download(url, headers=key))
        try:
            url = client.files(f"/{item.id}/export", mimeType=form)
            return Fetched(await client.download(url, headers=key))
        except Refused as refusal:
            if refusal.code != "exportSizeLimitExceeded":
                raise
        found = await client.call(client.files(f"/{item.id}", fields="exportLinks"), headers=key)
        link = URL(found["exportLinks"][form])  # which has no limit of 10 MB
        url = client.address(f"https://{EXPORT_HOST}", link.raw_path_qs)
        return Fetched(await client.download(url, headers=key))

    async def is_in_place(self, item: Item) -> bool:
        """Nothing between it and its source has been moved or put in the trash."""
        for above, id in zip(item.lineage, item.lineage[1:], strict=False):
            file = await self._client.call(self._client.files(f"/{id}", fields="parents,trashed"))
            if file.get("trashed") or above not in file.get("parents", ()):
                return False
        return True

    async def learn_people(self, in_use: Set[str]) -> None:
        async def members(group: str) -> Set[str]:
            try:
                return await self._members(group)
            except Refused:
                return set()

        groups = self.ids_among(in_use, "group")
        groups = groups if len(groups) > FEW_GROUPS else ()
        self._last_members = dict(zip(groups, await in_lanes(members, groups), strict=True))

    async def principals_of(self, employee: Employee, in_use: Set[str]) -> frozenset[str]:
        async def group_of(pair: tuple[str, str]) -> str | None:
            try:
                return pair[0] if await self._has_member(*pair) else None
            except Refused:  # another company's group, or no right to ask: `doctor` tells which
                return None

        pairs = [
            (group, email)
            for group in self.ids_among(in_use, "group")
            for email in employee.emails
            if not {email, WHOLE_ORGANISATION}.isdisjoint(self._last_members.get(group, [email]))
        ]
        groups = filter(None, await in_lanes(group_of, pairs, GROUPS_AT_ONCE))
        return frozenset(
            {self.principal("user", email) for email in employee.emails}
            | {self.principal("domain", email.rpartition("@")[2]) for email in employee.emails}
            | {self.principal("group", group) for group in groups}
        )

    async def vetoes(self, item: Item, employee: Employee) -> bool:
        """Asks as the person. A yes would prove nothing, since a link is enough for that."""
        if not self._settings.act_as:
            return False
        for email in sorted(employee.emails):
            try:
                headers = await self._client.tokens.header(FILES, email)
                url = self._client.files(f"/{item.id}", fields="id")
                await self._client.call(url, headers=headers, signed=False)
            except Refused:
                continue
            return False
        return True

    async def diagnose_people(self, in_use: Set[str], sample: Item) -> Sequence[Finding]:
        unreadable, groups = {}, self.ids_among(in_use, "group")
        for group in groups:
            try:
                await self._client.call(self._client.groups(group, "members") % {"maxResults": 1})
            except Refused as refusal:
                unreadable[group] = refusal
        if not unreadable:
            return [Finding(f"Google Drive: {len(groups):,} groups")]
        subject = f"Google Drive: the members of {', '.join(sorted(unreadable)[:10])} get nothing"
        return [Finding(subject, str(unreadable[min(unreadable)]))]

    async def close(self) -> None:
        await self._client.close()

    async def _has_member(self, group: str, email: str) -> bool:
        try:
            found = await self._client.call(self._client.groups(group, "hasMember", email))
        except NotFound:
            return False
        except Refused as refusal:
            if refusal.status != 400:  # its answer to groups that are nested across domains
                raise
            return email in await self._members(group)
        return found.get("isMember") is True

    async def _members(self, group: str) -> Set[str]:
        """Their emails. A member that has none is given by its type."""
        asked = {"includeDerivedMembership": "true", "maxResults": "200"}
        return {
            member.get("email", "").lower() or member.get("type", "")
            async for page in self._client.pages(self._client.groups(group, "members") % asked)
            for member in page.get("members", ())
        }


def _own_domain(settings: Settings) -> list[str]:
    """That of the user whom we act as, or else the one that all admins' emails have."""
    emails = [settings.drive.act_as] if settings.drive.act_as else settings.admins
    domains = {email.rpartition("@")[2] for email in emails if "@" in email}
    return [*domains] if len(domains) == 1 else []
