"""Gives the playground's people the roles that the settings give to real ones."""

from dataclasses import replace

from bot.web.directory import DEFAULT_PEOPLE
from config.collections import Collection
from config.workspace import Workspace

DEMO_ANSWERS = ".playground-answers"


def with_playground_roles(workspace: Workspace) -> Workspace:
    """Gated tools act for real, so nobody approves them."""
    settings = workspace.settings
    collections = {name: c.model_copy(update=_roles(c)) for name, c in settings.collections.items()}
    nobody: dict[str, list[str]] = {"approvers": [], "backup_approvers": []}
    gates = {
        name: gate.model_copy(update=nobody) for name, gate in settings.approvals.tools.items()
    }
    changes = {
        "admins": ["web:admin"],
        "collections": collections,
        "approvals": settings.approvals.model_copy(update={"tools": gates}),
        "saved_answers": settings.saved_answers.model_copy(update={"folder": DEMO_ANSWERS}),
        "welcome": False,  # The page greets them itself.
    }
    return replace(workspace, settings=settings.model_copy(update=changes))


def _roles(collection: Collection) -> dict[str, list[str]]:
    if collection.per_document:
        return {}
    if collection.open:
        named = [f"web:{p.id}" for p in DEFAULT_PEOPLE if p.email in collection.experts]
        return {"experts": named or ["web:admin"]}
    # Under names that match nobody, real people still show whether a document gains readers.
    real = (*collection.readers, *collection.approvers, *collection.backup_approvers)
    readers = [f"web:real {name}" for name in real]
    return {"approvers": ["web:approver"], "backup_approvers": [], "readers": readers}
