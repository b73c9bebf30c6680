"""Rules for the source as a whole."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from typing import get_args

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agent.company_code import OUR_PACKAGES
from config.base import PLAYGROUND, Platform, platform_settings

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.fixture(scope="module")
def sources():
    files = (file for package in OUR_PACKAGES for file in (ROOT / package).rglob("*.py"))
    return {file.relative_to(ROOT): list(ast.walk(ast.parse(file.read_bytes()))) for file in files}


def imported(node):
    if isinstance(node, ast.ImportFrom) and not node.level:
        return [node.module]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def test_whatever_is_imported_is_declared(sources):
    assert set(PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]) == OUR_PACKAGES
    extras = PROJECT["project"]["optional-dependencies"]
    for_users = [extras[name] for name in extras.keys() - {"dev", "bench"}]
    lines = [line for group in (PROJECT["project"]["dependencies"], *for_users) for line in group]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    makers = packages_distributions()
    modules = {m.split(".")[0] for nodes in sources.values() for n in nodes for m in imported(n)}
    undeclared = {
        module
        for module in modules - OUR_PACKAGES - sys.stdlib_module_names
        if declared.isdisjoint(map(canonicalize_name, makers.get(module, [module])))
    }
    assert not undeclared


def lines_that_name(platform, nodes):
    """In code. Prose may, and so may a name such as `web`, which has other meanings."""
    prose = {node.value for node in nodes if isinstance(node, ast.Expr)}
    as_text = rf"(?<![\w./-]){platform}(:|\||\)|$)"
    if platform != PLAYGROUND:
        as_text += rf"|\b{platform.upper()}_|^bot\.{platform}\b"
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in prose:
            if re.search(as_text if platform != PLAYGROUND else f"^{as_text}", node.value):
                yield node.lineno
        elif platform != PLAYGROUND:
            names = [getattr(node, field, None) for field in ("id", "attr", "arg")]
            if platform in names or any(
                f"{m}.".startswith(f"bot.{platform}.") for m in imported(node)
            ):
                yield node.lineno


@pytest.mark.parametrize("platform", get_args(Platform))
def test_outside_its_folder_and_its_settings_a_platform_is_named_in_one_line(sources, platform):
    """`knowledge` is left out: a source of documents may have the name of a platform."""
    found = {
        (str(file), (ROOT / file).read_text().splitlines()[number - 1].strip())
        for file, nodes in sources.items()
        if file.parts[0] != "knowledge" and platform not in file.with_suffix("").parts
        for number in lines_that_name(platform, nodes)
    }
    if settings := platform_settings().get(platform):
        name = settings.__name__
        found.remove(("config/settings.py", f"{platform}: {name} = {name}()"))
    assert [file for file, _ in found] == ["config/base.py"], found


@pytest.mark.parametrize("package", ["agent", "bot", "config", "knowledge"])
def test_a_class_name_has_one_meaning_in_its_package(package):
    trees = (ast.parse(file.read_text("utf-8")) for file in (ROOT / package).rglob("*.py"))
    names = [node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert not {name for name in names if names.count(name) > 1 and not name.startswith("_")}
