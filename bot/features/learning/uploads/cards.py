"""How added files look to experts."""

from collections.abc import Sequence
from math import ceil

from bot.chat.cards import Button, Card, Quote, fields_of, text_card
from bot.desk.paging import page_value, with_paging
from bot.store.jobs import digest
from bot.store.pages import Page
from bot.store.uploads import Upload
from config.collections import Collection
from config.language import Language
from config.texts import CANCEL, COMMA, learning, paging, uploads

MOST_ALTERNATIVES = 8


def audience(collection: Collection, language: Language) -> str:
    """Who will be able to read what is added to it."""
    who = (uploads.STAFF_AND_GUESTS if collection.guests else uploads.STAFF)(language)
    if collection.platforms is None:
        return who
    names = COMMA(language).join(platform.title() for platform in collection.platforms)
    return uploads.ON_PLATFORMS(language, who=who, platforms=names)


def audience_mark(collection: Collection) -> str:
    """By which a confirmation is known to be for the readers that it named."""
    return digest(audience(collection, "en"))


def confirmation_card(
    batch: str,
    name: str,
    collection: Collection,
    lines: Sequence[str],
    others: Sequence[str],
    language: Language,
) -> Card:
    """`others` are the collections that could take the files in place of this one."""
    facts = {learning.COLLECTION: name, uploads.READERS: audience(collection, language)}
    promise = f"{batch}:{audience_mark(collection)}:{name}"
    elsewhere = (
        Button(uploads.INSTEAD(language, collection=other), "add elsewhere", f"{batch}::{other}")
        for other in others[:MOST_ALTERNATIVES]
    )
    add = Button(uploads.ADD(language), "add files", promise, "primary")
    return Card(
        title=uploads.CONFIRM_TITLE(language),
        fields=fields_of(facts, language),
        quotes=(Quote(uploads.FILES(language), "\n".join(lines)),),
        note=uploads.CONFIRM_NOTE(language),
        buttons=(add, *elsewhere, Button(CANCEL(language), "add nothing", f"{batch}:")),
        tone="attention",
        language=language,
    )


def added_card(
    added: Sequence[Upload], language: Language, missing: Sequence[Upload] | None
) -> Card:
    """`missing` are those that the index did not take, or None while it is at work."""
    lead = uploads.INDEXING if missing is None else uploads.NOT_ALL if missing else uploads.CITED
    lists = {
        uploads.FILES: [u for u in added if u not in (missing or ())],
        uploads.NOT_CITED: missing,
    }
    return Card(
        title=uploads.ADDED_TITLE(language),
        text=lead(language, collection=added[0].collection),
        quotes=tuple(
            Quote(heading(language), "\n".join(map(described, files)))
            for heading, files in lists.items()
            if files
        ),
        note=uploads.HOW_TO_CHANGE(language),
        tone="attention" if missing else "good",
        language=language,
    )


def list_card(page: Page[Upload], language: Language) -> Card:
    if not page.total:
        return text_card(uploads.NONE_ADDED, language)
    lines = (
        f"{number}. {described(u)} · {u.collection} · {u.author_name} · {u.at.date()}"
        for number, u in page.numbered()
    )
    buttons = (
        Button(
            uploads.REMOVE_NUMBER(language, number=n), "remove file", page_value(page.number, u.id)
        )
        for n, u in page.numbered()
    )
    card = Card(
        uploads.LIST_TITLE(language, count=page.total),
        quotes=(Quote("", "\n".join(lines)),),
        buttons=tuple(buttons),
        language=language,
    )
    return with_paging(card, page, "added files")


def removal_card(upload: Upload, language: Language, page: int) -> Card:
    return Card(
        title=uploads.REMOVE_TITLE(language),
        text=uploads.REMOVE_LEAD(language, collection=upload.collection),
        quotes=(Quote("", described(upload)),),
        buttons=(
            Button(uploads.REMOVE(language), "file removed", page_value(page, upload.id), "danger"),
            Button(paging.BACK(language), "added files", page_value(page)),
        ),
        tone="attention",
        language=language,
    )


def described(upload: Upload) -> str:
    kilobytes = ceil(upload.size / 1024)
    size = f"{kilobytes} KB" if kilobytes < 1024 else f"{kilobytes / 1024:.1f} MB"
    return f"{upload.name} ({size})"
