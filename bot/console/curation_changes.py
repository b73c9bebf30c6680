"""Changes the curation, with an entry in the audit trail for each change."""

from bot.console.page_context import PageContext
from bot.store.audit import Action
from bot.store.curation import MARKS, CurationEntry, EntryKind, entry_named, note_curation_changed

ACTIONS: dict[EntryKind, tuple[Action, Action]] = {
    "excluded": ("excluded", "included"),
    "outdated": ("marked outdated", "marked current"),
    "term": ("term added", "term removed"),
    "expert": ("expert added", "expert removed"),
}


async def curate(
    context: PageContext,
    kind: EntryKind,
    collection: str,
    name: str,
    *,
    on: bool,
    meaning: str = "",
) -> None:
    """Adds an entry, or without `on` removes it. The caller has checked that this person may."""
    services, added, removed = context.services, *ACTIONS[kind]
    async with services.database.begin() as db:
        old = await entry_named(db, kind, collection, name)
        if on and old and old.meaning == meaning:
            return
        if kind == "expert":  # To add or remove one who waits after a restore settles that.
            old = old or await entry_named(db, "suspended expert", collection, name)
        if old:
            await db.delete(old)
            await db.flush()
        elif not on:
            return
        if on:
            made = {"meaning": meaning, "author": context.person.key, "at": services.now()}
            db.add(CurationEntry(kind=kind, collection=collection, name=name, **made))
        entry = services.audit_entry(added if on else removed, context.person, subject=collection)
        if kind in MARKS:
            entry.documents = (name,)
        else:
            entry.detail = " = ".join(filter(None, (name, meaning)))
        db.add(entry)
        await note_curation_changed(db)
    await services.curation.follow(services.settings)


def marked(context: PageContext, kind: EntryKind) -> set[str]:
    return {entry.name for entry in context.services.curation.of_kind(kind)}
