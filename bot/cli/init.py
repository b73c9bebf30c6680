"""`askdesk init`."""

import shutil
from pathlib import Path

import config
from config.errors import SetupError

STARTER = Path(config.__file__).parent / "starter"


def init(folder: Path) -> None:
    write_starter(folder)
    print(f"Wrote a starter workspace to {folder}. Try it: askdesk -C {folder} demo")


def write_starter(folder: Path) -> None:
    targets = {
        file: folder / (".env" if file.name == "env.example" else file.relative_to(STARTER))
        for file in STARTER.rglob("*")
        if file.is_file()
    }
    if taken := sorted(target for target in targets.values() if target.exists()):
        raise SetupError(f"{taken[0]} exists, and would be overwritten. Choose an empty folder.")
    for file, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    (folder / ".env").chmod(0o600)
