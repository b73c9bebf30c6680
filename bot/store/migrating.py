"""Runs the migrations, which bring the tables up to date."""

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import URL, create_engine, text

from bot.store.writer_locks import ONE_WRITER
from config.errors import SetupError


def revisions() -> list[str]:
    """Those that this version knows, newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config()).walk_revisions()]


def migrate(url: URL) -> None:
    """In one transaction, so a kill changes nothing and replicas that start together take turns."""
    config, engine = _config(), create_engine(url)
    try:
        with engine.begin() as connection:
            sqlite = connection.dialect.name == "sqlite"
            connection.execute(text("BEGIN IMMEDIATE") if sqlite else ONE_WRITER)
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except CommandError:
        raise SetupError(
            f"The database {url.database} was written by a newer Askdesk, and has been left "
            "untouched. Install that version again, or restore a backup."
        ) from None
    finally:
        engine.dispose()


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", "bot.store:migrations")
    return config
