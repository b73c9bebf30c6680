import pytest

from config.settings import Settings
from config.workspace import Workspace
from knowledge.clients import service_client
from knowledge.sources import Catalog
from tests.emulators.sources.confluence import ConfluenceCloud, ConfluenceDataCenter
from tests.emulators.sources.drive import MyDrive, SharedDrive
from tests.emulators.sources.feishu import FeishuDocs
from tests.emulators.sources.notion import Notion
from tests.emulators.sources.slack import SlackHistory
from tests.knowledge.sources.helpers import Reader

WITH_GROUPS = (ConfluenceCloud, ConfluenceDataCenter, MyDrive, SharedDrive, FeishuDocs)
TELL_READERS = (*WITH_GROUPS, SlackHistory)
SERVICES = (*TELL_READERS, Notion)


def on(*services):
    return pytest.mark.parametrize("site", services, indirect=True)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "workspace").mkdir()
    return (tmp_path / "workspace").resolve()


@pytest.fixture
async def feishu(monkeypatch):
    monkeypatch.setattr(service_client, "FIRST_WAIT", 0)
    async with FeishuDocs() as server:
        yield server


@pytest.fixture
def workspace_with(root, feishu):
    """A collection called `open…` is open, one called `source` keeps its source's permissions,
    and any other is restricted. A list stands for its sources.
    """

    def make(settings=None, secrets=None, **collections):
        written = {
            name: {
                "access": next((a for a in ("open", "source") if name.startswith(a)), "restricted")
            }
            | (given if isinstance(given, dict) else {"sources": given})
            for name, given in collections.items()
        }
        whole = {"collections": written, **feishu.settings, **(settings or {})}
        if secrets is None:
            secrets = feishu.secrets
        return Workspace(root, Settings.model_validate(whole), secrets)

    return make


@pytest.fixture
async def catalog_with(workspace_with):
    made = []

    def make(**given):
        made.append(Catalog(workspace_with(**given)))
        return made[-1]

    yield make
    for catalog in made:
        await catalog.close()


@pytest.fixture
async def site(request, monkeypatch):
    monkeypatch.setattr(service_client, "FIRST_WAIT", 0)
    async with request.param() as server:
        yield server


@pytest.fixture
def reader_of(site, catalog_with):
    """As `catalog_with`, but the site's documents may stand for their addresses."""

    def make(secrets=None, settings=None, **collections):
        for name, given in collections.items():
            given = given if isinstance(given, dict) else {"sources": given}
            sources = [s if isinstance(s, str) else site.address(s) for s in given["sources"]]
            collections[name] = site.collection | given | {"sources": sources}
        settings = {name: own | (settings or {}) for name, own in site.settings.items()}
        secrets = site.secrets if secrets is None else secrets
        return Reader(site, catalog_with(settings=settings, secrets=secrets, **collections))

    return make
