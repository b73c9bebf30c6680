"""Imports the company's own code."""

import pkgutil
import sys
from typing import Any

from config.errors import SetupError
from config.workspace import Workspace


def import_named(workspace: Workspace, path: str, setting: str) -> Any:
    """The object at `module:name`. The module may be installed, or lie in the workspace."""
    if str(workspace.root) not in sys.path:
        sys.path.append(str(workspace.root))
    try:
        return pkgutil.resolve_name(path)
    except Exception as error:
        raise SetupError(
            f"{setting}: {path} cannot be imported ({error}). Write it as module:name."
        ) from None
