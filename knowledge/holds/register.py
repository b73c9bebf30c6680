"""What was restricted, what is held, and who opened what. Every method blocks.

It lies apart from the index, which may be rebuilt, and in PostgreSQL where replicas share one.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa
from filelock import FileLock
from pydantic import TypeAdapter

from config.errors import SetupError
from config.workspace import Workspace
from knowledge.damage import damage_in
from knowledge.holds.records import EVERYONE, OWN_READERS, Event, Hold, KnownVersion

FILE = "restricted.db"
Audiences = Mapping[str, frozenset[str]]


_EVENT = TypeAdapter(Event)
_TABLES = sa.MetaData()


def _table(name: str, keys: Sequence[str], *columns: sa.Column[Any]) -> sa.Table:
    keyed = (sa.Column(key, sa.String, primary_key=True) for key in keys)
    return sa.Table(f"restricted_{name}", _TABLES, *keyed, *columns)


_AUDIENCES = _table("audiences", ["collection"], sa.Column("audience", sa.JSON))
_CONTENTS = _table(
    "contents", ["source", "digest", "collection"], sa.Column("sample", sa.LargeBinary)
)
_HOLDS = _table(
    "holds",
    ["source"],
    *(sa.Column(name, sa.String) for name in ("digest", "collection", "origin")),
    sa.Column("sample", sa.LargeBinary),
    sa.Column("announced", sa.Boolean, default=False),
)
_EVENTS = _table("events", ["at"], sa.Column("event", sa.JSON))


class Register:
    def __init__(self, workspace: Workspace) -> None:
        self._file = workspace.state / FILE
        self._local = _engine(sa.URL.create("sqlite", database=str(self._file)))
        self._engine = self._local
        if address := workspace.settings.database:
            url = sa.make_url(address).set(drivername="postgresql+psycopg")
            self._engine = _engine(url.set(query={"connect_timeout": "5", **url.query}))
        self._ready = False

    def follow(self, audiences: Audiences) -> Audiences:
        """Note who reads each collection now. Gives that, and who last read each removed one."""
        with self._transaction() as db:
            known = {name: frozenset(names) for name, names in db.execute(_AUDIENCES.select())}
            for name, audience in audiences.items():
                before = known.get(name, {EVERYONE})
                if EVERYONE not in before and {EVERYONE, OWN_READERS} & (audience - before):
                    sources = sa.select(_CONTENTS.c.source).filter_by(collection=name).distinct()
                    _note(db, Event("opened", name, name, tuple(sorted(db.scalars(sources)))))
                if known.get(name) != audience:
                    _put(db, _AUDIENCES, {"collection": name, "audience": sorted(audience)})
        return {**known, **audiences}

    def contents(self) -> list[KnownVersion]:
        with self._transaction() as db:
            return [KnownVersion(**row) for row in db.execute(_CONTENTS.select()).mappings()]

    def remember(
        self, contents: Iterable[KnownVersion], instead_of: Iterable[KnownVersion] = ()
    ) -> None:
        with self._transaction() as db:
            for old in instead_of:
                db.execute(_CONTENTS.delete().filter_by(**asdict(old)))
            for content in contents:
                _put(db, _CONTENTS, asdict(content))

    def holds(self) -> list[Hold]:
        with self._transaction() as db:
            return _holds(db)

    def hold(self, hold: Hold) -> None:
        with self._transaction() as db:
            same = {"source": hold.source, "collection": hold.collection, "origin": hold.origin}
            announced = db.scalar(sa.select(_HOLDS.c.announced).filter_by(**same))
            _put(db, _HOLDS, asdict(hold) | {"announced": bool(announced)})

    def settle(self, ended: Collection[str]) -> None:
        """Drop the holds on these documents, and announce the new ones together."""
        with self._transaction() as db:
            for source in ended:
                db.execute(_HOLDS.delete().filter_by(source=source))
            _note_each(db, "held", _holds(db, ~_HOLDS.c.announced), {})
            db.execute(_HOLDS.update().values(announced=True))

    def open(self, holds: Collection[Hold], by: Mapping[str, str]) -> int:
        """The one way in which held content gets more readers. Returns how many were still held."""
        with self._transaction() as db:
            wanted = set(holds)
            opened = [hold for hold in _holds(db) if hold in wanted]
            for hold in opened:
                content = KnownVersion(hold.source, hold.digest, hold.collection, hold.sample)
                _put(db, _CONTENTS, asdict(content))
                db.execute(_HOLDS.delete().filter_by(source=hold.source))
            _note_each(db, "opened", opened, by)
        return len(opened)

    def events(self) -> list[Event]:
        with self._transaction() as db:
            stored = db.scalars(sa.select(_EVENTS.c.event).order_by(_EVENTS.c.at))
            return [_EVENT.validate_python(event) for event in stored]

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        shared = self._engine is not self._local
        alone = "SELECT pg_advisory_xact_lock(hashtext('askdesk restricted'))"
        try:
            if not (shared or self._ready):
                self._make_or_check_file()
            with self._engine.begin() as db:
                db.execute(sa.text(alone if shared else "BEGIN IMMEDIATE"))
                if shared and not self._ready:
                    _TABLES.create_all(db)
                    if self._file.exists():
                        carry_over(self._file, db)
                yield db
        except sa.exc.DBAPIError as error:
            raise _unusable(str(error.orig).partition("\n")[0]) from None
        if shared and not self._ready:
            self._file.unlink(missing_ok=True)
        self._ready = True

    def _make_or_check_file(self) -> None:
        """It appears whole, so that an empty one can only be a damaged one."""
        with FileLock(self._file.with_suffix(".lock")):
            if not self._file.exists():
                draft = self._file.with_suffix(".new")
                _TABLES.create_all(_engine(sa.URL.create("sqlite", database=str(draft))))
                draft.rename(self._file)
            elif damage := damage_in(self._file):
                raise _unusable(damage)


def carry_over(file: Path, db: sa.Connection) -> None:
    """A company that moves to PostgreSQL must not publish what was held."""
    _TABLES.create_all(db)
    with _engine(sa.URL.create("sqlite", database=str(file))).connect() as local:
        for table in _TABLES.tables.values():
            for row in local.execute(table.select()).mappings():
                _put(db, table, dict(row))


def _unusable(cause: str) -> SetupError:
    return SetupError(
        f"The register of restricted content cannot be used: {cause}. "
        "Nothing is indexed until it is back, or restored from a backup."
    )


def _engine(url: sa.URL) -> sa.Engine:
    return sa.create_engine(url, poolclass=sa.NullPool)


def _put(db: sa.Connection, table: sa.Table, row: dict[str, Any]) -> None:
    db.execute(table.delete().where(*(key == row[key.name] for key in table.primary_key)))
    db.execute(table.insert(), row)


def _holds(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Hold]:
    columns = (column for column in _HOLDS.c if column.name != "announced")
    rows = db.execute(sa.select(*columns).where(*conditions)).mappings()
    return sorted((Hold(**row) for row in rows), key=lambda h: (h.origin, h.collection, h.source))


def _note_each(
    db: sa.Connection, action: Literal["held", "opened"], holds: list[Hold], by: Mapping[str, str]
) -> None:
    for (origin, collection), group in groupby(holds, lambda hold: (hold.origin, hold.collection)):
        _note(db, Event(action, origin, collection, tuple(hold.source for hold in group), by))


def _note(db: sa.Connection, event: Event) -> None:
    row = {"at": event.at.isoformat(), "event": _EVENT.dump_python(event, mode="json")}
    db.execute(_EVENTS.insert(), row)
