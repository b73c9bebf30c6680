import pytest
import yaml

from bot.features.reports.records.identity import RecordKeys
from bot.features.reports.records.source import check_records, records_of
from config.workspace import Workspace


class Records:
    """A workspace with usage records, read as the desk reads them."""

    def __init__(self, root):
        self.root = root

    async def load(self, content, name="usage.csv", people=None, **settings):
        """Returns the problems, in English."""
        (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return await self.configure({"records": name, **settings}, people)

    async def configure(self, reports, people=None):
        settings = {"collections": {"docs": {"access": "open", "sources": ["docs"]}}}
        if people:
            (self.root / "people.csv").write_text(people)
            settings["people"] = "people.csv"
        (self.root / "askdesk.yaml").write_text(yaml.safe_dump(settings | {"reports": reports}))
        self.workspace = Workspace.load(self.root)
        return list(map(str, await check_records(self.workspace)))

    async def history(self, email="eve@example.com", **ids):
        return await (await records_of(self.workspace)).history(RecordKeys(email, **ids))

    async def rows(self, *email, **ids):
        months = (await self.history(*email, **ids)).months
        return {str(month): cells for month, cells in months.items()}


@pytest.fixture
def records(tmp_path):
    return Records(tmp_path)
