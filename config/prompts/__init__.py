"""The prompts. A file of the same name in the workspace's `prompts/` takes a prompt's place."""

from pathlib import Path

from config.decoding import text_of
from config.errors import SetupError
from config.workspace import Workspace

OURS = Path(__file__).parent


def load_prompts(workspace: Workspace) -> dict[str, str]:
    files = {file.stem: file for file in OURS.glob("*.md")}
    for own in workspace.path("prompts").glob("*.md"):
        if own.stem not in files:
            known = ", ".join(f"{name}.md" for name in sorted(files))
            raise SetupError(f"prompts/{own.name} replaces no prompt. Name it one of {known}.")
        files[own.stem] = own
    prompts = {
        name: (text_of(file.read_bytes()) or "").strip().replace("{name}", workspace.settings.name)
        for name, file in files.items()
    }
    if files["system"].parent != OURS == files["in_chinese"].parent:
        prompts["in_chinese"] = ""  # It repeats a rule of ours, which theirs may contradict.
    return prompts
