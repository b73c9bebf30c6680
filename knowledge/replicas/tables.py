"""The shared index's tables, and how a replica's own ledger gets into them. It blocks."""

from contextlib import closing
from pathlib import Path

from config.errors import SetupError
from knowledge.damage import damage_in
from knowledge.index.ledger import Ledger
from knowledge.index.ledger_file import LedgerFile
from knowledge.index.store import new_collection_name
from knowledge.replicas.postgres import SCHEMA, Postgres
from knowledge.table_copy import copy_tables

FORMAT = 1

_LEDGER = {
    "facts": "name text PRIMARY KEY, value text",
    "versions": """
        source text, collection text, title text, named boolean, warnings text, stamp text,
        etag text, digest text, recipe text, date text, readers text,
        id bigserial PRIMARY KEY, live boolean DEFAULT FALSE""",
    "passages": """
        id bigint PRIMARY KEY, block int, section text, header text, text text, page int,
        sheet text, slide int, describes boolean, key bytea, keywords bytea""",
    "vectors": "key bytea PRIMARY KEY, vector bytea",
    "next_vectors": "key bytea PRIMARY KEY, vector bytea",
    "awaiting": "id bigint PRIMARY KEY",
    "failures": "source text PRIMARY KEY, attempt text, reason text",
    "readers": "key text PRIMARY KEY, levels text",
    "permissions": "source text PRIMARY KEY, readers text, confirmed_at float8, stamp text",
}
_BOARD = {
    "in_force": "settings text, readers_version int, since float8",
    "leases": "name text PRIMARY KEY, holder text, until timestamptz",
    "notes": "name text PRIMARY KEY, digest text, content bytea",
    "tasks": "id bigserial PRIMARY KEY, stage text, job text, result text",
}
_REST = """
CREATE INDEX ON versions (source);
CREATE UNIQUE INDEX ON versions (source) WHERE live;
CREATE INDEX ON versions (id) WHERE NOT live;
CREATE INDEX ON passages (key);
CREATE INDEX ON permissions (confirmed_at);
CREATE SEQUENCE changes;
SELECT nextval('changes');
INSERT INTO in_force VALUES ('', 0, '-infinity')
"""


def create_tables(db: Postgres) -> None:
    with db.transaction():
        db.run("SELECT pg_advisory_xact_lock(hashtext('askdesk index tables'))")
        ledger = Ledger(db)
        if not db.run("SELECT 1 FROM pg_tables WHERE schemaname = ?", SCHEMA):
            db.run(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
            for table, columns in (_LEDGER | _BOARD).items():
                db.run(f"CREATE TABLE {table} ({columns})")
            db.run(_REST)
            ledger.note(format=str(FORMAT), name=new_collection_name())
        if int(ledger.fact("format")) > FORMAT:
            raise SetupError("database: its index was made by a newer Askdesk. Upgrade Askdesk.")


def take_in(db: Postgres, file: Path) -> str:
    """If the shared ledger is empty, it becomes this one. Gives this one's collection, if any."""
    if damage_in(file):
        return ""
    with closing(Ledger(LedgerFile(file))) as own:  # which brings it up to the present format
        name, usable = own.fact("name"), own.fact("space") and not own.fact("lost")
    ledger = Ledger(db)
    if usable and not ledger.fact("space"):
        with db.transaction():
            name_so_far = ledger.fact("name")
            db.run("DELETE FROM facts")
            copy_tables(file, db.connection, _LEDGER)
            ledger.note(format=str(FORMAT), name=name or name_so_far)
    return name
