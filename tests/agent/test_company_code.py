import sys

import pytest

from agent.company_code import OUR_PACKAGES, import_named
from config.errors import SetupError
from config.workspace import Workspace

TOOL = "def tool():\n    return 'ours'\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(path, files):
        settings = "collections: {docs: {access: open, sources: [docs]}}"
        for name, text in {"askdesk.yaml": settings, **files}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        return import_named(Workspace.load(tmp_path), path, "tools.python")

    monkeypatch.setattr(sys, "path", sys.path[:])
    yield load
    sys.modules.pop("acme", None)


@pytest.mark.parametrize("name", sorted(OUR_PACKAGES))
@pytest.mark.parametrize(
    ("path", "files", "to_rename"),
    [
        ("{}:tool", {"{}.py": TOOL}, "{}.py"),
        ("{}:tool", {"{}/__init__.py": TOOL}, "{}"),
        ("{}.tools:tool", {"{}/tools.py": TOOL}, "{}"),
        ("acme:tool", {"acme.py": "def tool():\n    import {}", "{}.py": ""}, "{}.py"),
        ("acme:tool", {"acme.py": "from {} import keys", "{}/keys.py": ""}, "{}"),
        (
            "acme:tool",
            {"acme/__init__.py": "from . import a", "acme/a.py": "import {}", "{}.py": ""},
            "{}.py",
        ),
    ],
)
def test_code_that_one_of_our_packages_would_hide_is_named(load, name, path, files, to_rename):
    files = {file.format(name): text.format(name) for file, text in files.items()}
    with pytest.raises(SetupError, match=f"called {name} too. Rename {to_rename.format(name)},"):
        load(path.format(name), files)


def test_such_names_do_no_harm_where_the_code_does_not_need_them(load):
    files = dict.fromkeys(["config.py", "agent.py", "bot/main.py", "knowledge/faq.md"], "")
    code = f"from agent.turn import Turn\nfrom knowledge import base\n{TOOL}"
    assert load("acme:tool", files | {"acme.py": code})() == "ours"
