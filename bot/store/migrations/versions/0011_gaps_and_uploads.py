"""Gaps, several comments from one person, uploads, and saved answers that follow their files."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    _gaps()
    _comments()
    _uploads()
    _saved_answers()


def _needed(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, kind, nullable=False) for name in names]


def _gaps() -> None:
    op.add_column("answers", sa.Column("statements", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("answers", sa.Column("nearest", sa.String, nullable=False, server_default=""))
    op.create_index("ix_answers_unanswered", "answers", ["unanswered"])
    op.create_table(
        "gaps",
        sa.Column("id", sa.String, primary_key=True),
        *_needed(sa.String, "state", "topic", "collection"),
        sa.Column("escalation", sa.String),
        *_needed(sa.DateTime, "asked_at"),
        sa.Column("checked_at", sa.DateTime),
    )
    op.create_table(
        "gap_questions",
        sa.Column("answer", sa.String, primary_key=True),
        sa.Column("gap", sa.String, nullable=False, index=True),
        *_needed(sa.DateTime, "at"),
        *_needed(sa.String, "person", "room", "model"),
        *_needed(sa.LargeBinary, "vector"),
    )


def _comments() -> None:
    op.create_table(
        "comments",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("answer", sa.String, nullable=False, index=True),
        *_needed(sa.String, "person", "text"),
        *_needed(sa.DateTime, "at"),
        *_needed(sa.Boolean, "shared"),
    )
    op.execute(
        "INSERT INTO comments (id, answer, person, at, text, shared)"
        " SELECT v.answer || ' ' || v.person, v.answer, v.person, v.at, v.comment,"
        " a.shared AND v.person = a.person"
        " FROM votes v JOIN answers a ON a.id = v.answer WHERE v.comment != ''"
    )
    op.drop_column("votes", "comment")


def _uploads() -> None:
    op.create_table(
        "uploads",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("batch", sa.String, nullable=False, index=True),
        *_needed(sa.String, "collection", "name", "author", "author_name"),
        *_needed(sa.Integer, "size"),
        *_needed(sa.DateTime, "at"),
        *_needed(sa.Boolean, "added"),
    )
    op.create_table(
        "upload_parts",
        sa.Column("upload", sa.String, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        *_needed(sa.LargeBinary, "content"),
    )
    op.create_table(
        "sent_files",
        sa.Column("turn", sa.String, primary_key=True),
        sa.Column("person", sa.String, nullable=False, index=True),
        *_needed(sa.DateTime, "at"),
        *_needed(sa.JSON, "files"),
    )


def _saved_answers() -> None:
    op.add_column("saved_answers", sa.Column("gap", sa.String))
    leads = sa.Column("file_leads", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("saved_answers", leads)
    jobs = sa.table("jobs", sa.column("payload", sa.JSON), sa.column("kind"))
    saved = sa.table("saved_answers", *map(sa.column, ("id", "state", "file_leads")))
    queued = sa.select(jobs.c.payload).where(jobs.c.kind == "publish answer")
    unwritten = [id for id in op.get_bind().scalars(queued) if id]
    written = saved.update().where(saved.c.state == "saved", saved.c.id.not_in(unwritten))
    op.execute(written.values(file_leads=sa.true()))
