"""A folder with `askdesk.yaml`: its settings, secrets and state."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from typing import Self

from dotenv import dotenv_values

from config.decoding import text_of
from config.errors import SetupError
from config.loading import load_settings
from config.settings import Settings

SETTINGS_FILE = "askdesk.yaml"


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The environment, over the workspace's `.env`. Empty values are left out."""

    @classmethod
    def load(cls, root: Path) -> Self:
        root = root.resolve()
        if not (root / SETTINGS_FILE).is_file():
            raise SetupError(
                f"There is no {SETTINGS_FILE} in {root}. "
                "Name a workspace with -C, or make one with `askdesk init DIR`."
            )
        written = text_of(env.read_bytes()) if (env := root / ".env").is_file() else ""
        if written is None:
            raise SetupError(f"{env} is not text. Save it as UTF-8.")
        layers = (
            dotenv_values(stream=StringIO(written, newline=None), interpolate=False),
            os.environ,
        )
        secrets = {name: value for layer in layers for name, value in layer.items() if value}
        return cls(root, load_settings(root / SETTINGS_FILE), secrets)

    @property
    def state(self) -> Path:
        """The folder for everything that Askdesk stores, readable by its owner only."""
        folder = self.root / ".askdesk"
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
        return folder

    @property
    def playground(self) -> Path:
        """The playground's own conversations and approvals."""
        folder = self.state / "playground"
        folder.mkdir(exist_ok=True)
        return folder

    def path(self, written: str) -> Path:
        """The canonical form of a path from the settings."""
        return (self.root / Path(written).expanduser()).resolve()

    def saved_answers(self, collection: str = "") -> Path:
        return self.path(self.settings.saved_answers.folder) / collection

    def secret(self, name: str, needed_for: str) -> str:
        if name not in self.secrets:
            raise SetupError(
                f"{name} is needed for {needed_for}. "
                f"Set it in the environment or in {self.root / '.env'}."
            )
        return self.secrets[name]

    @property
    def never_indexed(self) -> list[Path]:
        """Files and folders that hold secrets or personal data."""
        named = (self.settings.reports.records, self.settings.people)
        return [self.path(p) for p in (".askdesk", ".env", SETTINGS_FILE, *named) if p]
