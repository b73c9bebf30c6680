"""Loads the workspace for a command, and sets this process up for it."""

import logging
import os
from pathlib import Path

from bot.logs import set_up_logging
from config.workspace import Workspace


def load_workspace(root: Path, log_level: int = logging.WARNING) -> Workspace:
    workspace = Workspace.load(root)
    set_up_logging(log_level, workspace.secrets)
    # Providers' clients and the model hub look for their variables in the environment.
    os.environ.update(workspace.secrets)
    return workspace
