import shutil
from importlib.resources import files

import pytest

from config.workspace import Workspace
from tests.web.harness import ScriptedDesk


@pytest.fixture
def workspace(tmp_path):
    shutil.copytree(files("config") / "starter", tmp_path / "workspace")
    return Workspace.load(tmp_path / "workspace")


@pytest.fixture
def desk(workspace):
    return ScriptedDesk(workspace.settings)
