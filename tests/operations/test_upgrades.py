import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from zipfile import ZipFile

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine, select

from bot.chat.events import Revision
from bot.store.learning import Vote
from bot.store.migrating import migrate
from bot.store.requests import Request
from bot.store.storage import Storage
from bot.store.table import all_tables
from tests.operations.helpers import askdesk, count, edit_desk
from tests.operations.save_state import SAVED_STATE, WISH
from tests.scenarios.company import REVENUE
from tests.scenarios.scripts import seeks_finance


def test_the_migrations_make_exactly_the_tables_that_the_code_uses(tmp_path):
    storage = Storage(tmp_path)
    migrate(url := storage.url(storage.desk_file))
    with create_engine(url).connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


async def test_the_first_release_s_state_carries_on(stored):
    company = stored
    company.write()
    await askdesk(company.root, "restore", SAVED_STATE)
    storage = Storage(company.root / ".askdesk", company.settings.get("database"))
    with create_engine(storage.url(storage.desk_file), poolclass=NullPool).connect() as db:
        [(request, made)] = db.execute(select(Request.id, Request.created_at))
    company.ahead = made - datetime.now(UTC)
    await company.start()
    await company.settled()
    assert "23 days" in company.bob.dms[0].text  # It was halfway through being answered.
    assert await count(company, Vote) == 1
    company.model.script = seeks_finance
    await company.eve.ask("And sick leave?")
    assert WISH in company.model.prompts[-1].text
    await company.fay.ask(f"approve {request}")
    assert REVENUE in company.eve.dms[-1].text
    actions = [entry.action for entry in await company.audit()]
    assert actions[:3] == ["requested", "restored", "approved"]


async def test_the_first_release_s_questions_are_private_and_can_be_deleted(one_company, tmp_path):
    company, state = one_company, tmp_path / "earlier"
    with ZipFile(SAVED_STATE) as saved:
        [desk] = [saved.extract(name, state) for name in saved.namelist() if "desk.sqlite" in name]
    leads = company.emulator.add_channel("leads", [company.eve.user], private=True)
    with closing(sqlite3.connect(desk)) as db, db:
        db.execute(
            "UPDATE answers SET shared = 1, unanswered = 1, seen = '[]', question = 'Quillon?',"
            " place = json_set(place, '$.direct', json('false'), '$.chat', ?)",
            [leads],
        )
        [(made,)] = db.execute("SELECT created_at FROM requests")
    for old in (company.root / ".askdesk").glob("desk.sqlite*"):
        old.unlink()
    shutil.copy(desk, company.root / ".askdesk")
    company.ahead = datetime.fromisoformat(made).replace(tzinfo=UTC) - datetime.now(UTC)
    await company.start()
    await company.settled()
    gaps = (await company.ada.ask("gaps")).text
    assert "without consent: 1" in gaps and "Quillon" not in gaps
    assert WISH not in await askdesk(company.root, "trace", "--json")

    [(place,)] = edit_desk(company, "SELECT place FROM requests")
    await company.server.desk.revise(
        Revision("slack", "{chat}:{reply_to}".format(**json.loads(place)))
    )
    await company.settled()
    assert edit_desk(company, "SELECT state, question FROM requests") == [("withdrawn", "")]
