"""Each user's converted models. Once a model is here, the hub is never asked about it again."""

import asyncio
import hashlib
import os
import shutil
from pathlib import Path

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.models.tokenizing import SENTENCEPIECE_FILE
from knowledge.worker_process import WorkerDied, WorkerProcess

FORMAT = 4
NEEDED = ["config.json", "tokenizer.json", "model.safetensors"]
OPTIONAL = [
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
    SENTENCEPIECE_FILE,
]


async def converted(name: str, setting: str, workspace: Workspace) -> Path:
    """The folder of the int8 form of a hub id or a folder, which is made if it is missing."""
    secrets = workspace.secrets
    folder = workspace.path(name)
    source = folder if folder.is_dir() else None
    cache = Path(secrets.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "askdesk" / "models"
    key = hashlib.sha256(repr((FORMAT, _stamp(source) if source else name)).encode()).hexdigest()
    target = cache / f"{Path(name).name}-{key[:12]}"
    if not await asyncio.to_thread(target.is_dir):
        hub = (secrets.get("HF_ENDPOINT"), secrets.get("HF_TOKEN"))
        try:
            async with WorkerProcess() as worker:
                await worker.call(_install, name, source, target, *hub)
        except (SetupError, WorkerDied, OSError) as error:
            raise SetupError(f"retrieval.{setting}: {name} cannot be used: {error}") from None
    return target


def _stamp(folder: Path) -> list[tuple[str, int, int]]:
    files = [folder / name for name in NEEDED + OPTIONAL]
    return [(str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.exists()]


def _install(
    name: str, source: Path | None, target: Path, endpoint: str | None, token: str | None
) -> None:
    from filelock import FileLock

    from knowledge.models.conversion import convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if target.exists():
            return
        source = source or _download(name, endpoint, token)
        if missing := [needed for needed in NEEDED if not (source / needed).is_file()]:
            raise SetupError(f"it has no {' and no '.join(missing)}. Name a model that has.")
        draft = Path(f"{target}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            convert(source, draft, name)
        except OSError:
            raise
        except Exception as error:
            raise SetupError(f"{error}. Name another model, or download it again.") from None
        for file in draft.iterdir():
            with file.open("rb") as written:
                os.fsync(written)
        draft.rename(target)


def _download(name: str, endpoint: str | None, token: str | None) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    try:
        files = NEEDED + OPTIONAL
        return Path(snapshot_download(name, allow_patterns=files, endpoint=endpoint, token=token))
    except Exception as error:
        raise SetupError(
            f"it is no folder, and downloading it failed ({type(error).__name__}). Check the name "
            "and the network, set HF_ENDPOINT to a mirror, or name a folder that holds the model."
        ) from None
