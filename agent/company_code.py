"""Imports the company's own code."""

import ast
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from config.errors import SetupError
from config.workspace import Workspace

OUR_PACKAGES = {"agent", "bot", "config", "knowledge"}


def import_named(workspace: Workspace, path: str, setting: str) -> Any:
    """The object at `module:name`. The module may be installed, or lie in the workspace."""
    root = workspace.root
    if str(root) not in sys.path:
        sys.path.append(str(root))
    try:
        files = _files_used(root, path.partition(":")[0], set())
        if not (hidden := next((file for file in files if _is_hidden(root, file)), None)):
            return pkgutil.resolve_name(path)
    except Exception as error:
        raise SetupError(
            f"{setting}: {path} cannot be imported ({error}). Write it as module:name."
        ) from None
    own = hidden.parts[0]
    raise SetupError(
        f"{setting}: {path} needs the workspace's {hidden}, but Askdesk has a package called "
        f"{Path(own).stem} too. Rename {own}, for example to company_{own}."
    )


def _is_hidden(root: Path, file: Path) -> bool:
    return Path(file.parts[0]).stem in OUR_PACKAGES and root != Path(__file__).resolve().parents[1]


def _files_used(root: Path, module: str, seen: set[Path]) -> Iterator[Path]:
    """The module's file in the workspace, then those that it imports, even within a function."""
    stem = module.replace(".", "/")
    for file in (Path(f"{stem}.py"), Path(stem, "__init__.py")):
        if file not in seen and (root / file).is_file():
            seen.add(file)
            yield file
            for node in ast.walk(ast.parse((root / file).read_bytes())):
                for name in _imported_by(node, file):
                    yield from _files_used(root, name, seen)


def _imported_by(node: ast.AST, file: Path) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        parent = ".".join([*file.parts[: -node.level], *filter(None, [node.module])])
        return [parent, *(f"{parent}.{alias.name}" for alias in node.names)]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
