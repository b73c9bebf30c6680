"""A backup of SQLite, restored into PostgreSQL."""

import shutil

import pytest
from sqlalchemy import NullPool, create_engine

from agent.checkpoints.store import Checkpoints
from bot.store.storage import Storage
from bot.store.table import all_tables
from config.errors import SetupError
from config.workspace import Workspace
from knowledge.holds.register import Register
from tests.operations.helpers import askdesk, edit_desk
from tests.scenarios import scripts
from tests.scenarios.company import REVENUE


async def everything_in(root):
    workspace = Workspace.load(root)
    storage, register = Storage.of(workspace), Register(workspace)
    with create_engine(storage.url(storage.desk_file), poolclass=NullPool).connect() as db:
        found = {
            name: db.execute(table.select().order_by(*table.primary_key)).all()
            for name, table in all_tables().tables.items()
        }
    async with Checkpoints.open(storage.checkpoints) as checkpoints:
        found["checkpoints"] = {
            saved.checkpoint["id"]: (saved.checkpoint, saved.parent_config, saved.pending_writes)
            async for saved in checkpoints.saver.alist(None)
        }
    return found | {"register": set(register.contents())}


async def test_a_company_moves_to_postgres_with_all_that_it_has(one_company, postgres, tmp_path):
    company, root = one_company, one_company.root
    await company.start()
    await company.bob.ask("How much annual leave do I get?")
    await scripts.asked(company)
    await company.stop()
    edit_desk(company, "UPDATE turns SET office = 'a' || char(0) || char(9) || '\\N'")
    archive = await askdesk(root, "backup", tmp_path / "backup.zip")
    edit_desk(company, "UPDATE turns SET office = 'a\ufffd\t\\N'")  # As PostgreSQL can hold it.
    before = await everything_in(root)
    assert all(before[name] for name in ("turns", "requests", "audit", "checkpoints", "register"))

    company.settings["database"] = postgres.new_database()
    company.write()
    (new := tmp_path / "new").mkdir()
    shutil.copy(root / "askdesk.yaml", new)
    await askdesk(new, "restore", archive)
    after = await everything_in(new)
    assert after["audit"].pop().action == "restored"
    assert after == before
    with pytest.raises(SetupError, match="has tables already"):
        await askdesk(new, "restore", archive)

    company.settings["database"] = postgres.new_database()
    company.write()
    assert "before-restore-" in await askdesk(root, "restore", archive)
    assert (await everything_in(root))["register"] == before["register"]
    await company.start()
    await company.fay.ask(f"approve {before['requests'][0].id}")
    assert REVENUE in company.eve.dms[-1].text
    assert [entry.action for entry in await company.audit()][:3] == [
        "requested",
        "restored",
        "approved",
    ]
