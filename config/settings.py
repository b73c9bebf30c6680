"""The contents of `askdesk.yaml`."""

from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field, StringConstraints, model_validator

from config.agent import AgentSettings
from config.approvals import ApprovalSettings
from config.base import PLATFORM_ID, Who
from config.collections import Collection
from config.feishu import FeishuSettings
from config.helpdesk import HelpdeskSettings
from config.operations import OperationSettings
from config.reports import ReportSettings
from config.retrieval import RetrievalSettings
from config.services import ConfluenceSettings, DriveSettings, NotionSettings
from config.slack import SlackSettings
from config.workplace import ChannelSettings, GapSettings, OfficeSettings, SavedAnswerSettings

CollectionName = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
ChannelId = Annotated[str, StringConstraints(pattern=PLATFORM_ID)]


class Settings(AgentSettings, OperationSettings):
    timezone: ZoneInfo = ZoneInfo("UTC")
    """For times on cards and in the audit trail, and for people with no time zone."""
    admins: list[Who] = []
    """Who may run the admin commands, and is told of problems."""
    people: str | None = None
    """A CSV or Excel file that ties each person's accounts and office together."""
    welcome: bool = True
    """Follow the answer to a first DM with `help`."""
    collections: dict[CollectionName, Collection] = Field(min_length=1)
    """The documents, grouped by who may read them."""
    offices: dict[str, OfficeSettings] = {}
    """The company's offices."""
    channels: dict[ChannelId, ChannelSettings] = {}
    """Settings for a channel, by `slack:C…` or `feishu:oc_…`."""
    retrieval: RetrievalSettings = RetrievalSettings()
    glossary: dict[Phrase, Phrase] = {}
    """What people call things, and what the documents call them. Search takes each for both."""
    approvals: ApprovalSettings = ApprovalSettings()
    reports: ReportSettings = ReportSettings()
    saved_answers: SavedAnswerSettings = SavedAnswerSettings()
    helpdesk: HelpdeskSettings = HelpdeskSettings()
    gaps: GapSettings = GapSettings()
    slack: SlackSettings = SlackSettings()
    feishu: FeishuSettings = FeishuSettings()
    confluence: ConfluenceSettings = ConfluenceSettings()
    notion: NotionSettings = NotionSettings()
    drive: DriveSettings = DriveSettings()

    @property
    def shares_index(self) -> bool:
        """Whether replicas use one index."""
        return bool(self.database and self.qdrant)

    @property
    def open_collections(self) -> frozenset[str]:
        return frozenset(name for name, c in self.collections.items() if c.open)

    @property
    def unrestricted_collections(self) -> frozenset[str]:
        """Those in which a search that names no reader finds only what every employee may read."""
        return frozenset(name for name, c in self.collections.items() if not c.restricted)

    @model_validator(mode="after")
    def _named_collections_exist(self) -> Self:
        lists = {f"offices.{name}": office.collections for name, office in self.offices.items()}
        lists |= {f"channels.{id}": c.collections or [] for id, c in self.channels.items()}
        for setting, names in lists.items():
            if unknown := [name for name in names if name not in self.collections]:
                known = ", ".join(self.collections)
                raise ValueError(f"{setting}.collections names {unknown[0]}; choose from {known}")
        return self
