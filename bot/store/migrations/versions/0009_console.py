"""The console's tables, and on each turn what its figures are counted from."""

from collections import Counter

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "console_keys",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("person", sa.String, nullable=False),
        sa.Column("language", sa.String, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "curation",
        sa.Column("kind", sa.String, primary_key=True),
        sa.Column("collection", sa.String, primary_key=True),
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("meaning", sa.String, nullable=False),
        sa.Column("author", sa.String, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "checks",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("question", sa.String, nullable=False),
        sa.Column("office", sa.String, nullable=False),
        sa.Column("sources", sa.JSON, nullable=False),
        sa.Column("ran_at", sa.DateTime),
        sa.Column("rank", sa.Integer),
        sa.Column("usual_rank", sa.Integer),
        sa.Column("first_found", sa.String, nullable=False),
    )
    citations = op.create_table(
        "citations",
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("answers", sa.Integer, nullable=False),
        sa.Column("last_at", sa.DateTime, nullable=False),
    )
    for column in (
        sa.Column("office", sa.String, nullable=False, server_default=""),
        sa.Column("collection", sa.String, nullable=False, server_default=""),
        sa.Column("answered", sa.Boolean),
        sa.Column("cost", sa.Double),
        sa.Column("grounds", sa.JSON),
    ):
        op.add_column("turns", column)
    _count_earlier_answers(citations)
    figures = "at office collection person is_question answered ms input_tokens output_tokens cost"
    op.create_index("ix_turns_figures", "turns", figures.split())
    op.create_index("ix_votes_figures", "votes", ["at", "helpful", "answer"])


def _count_earlier_answers(citations: sa.Table) -> None:
    turns = sa.table("turns", *map(sa.column, ("id", "answered", "collection")))
    lists = sa.column("cited", sa.JSON), sa.column("collections", sa.JSON)
    flag, at = sa.column("unanswered", sa.Boolean), sa.column("at", sa.DateTime)
    answers = sa.table("answers", sa.column("id"), flag, at, *lists)
    nearest = answers.c.collections[0].as_string()
    described = turns.update().where(turns.c.id == answers.c.id, nearest.is_not(None))
    op.execute(described.values(answered=~answers.c.unanswered, collection=nearest))

    counts, last = Counter[str](), dict[str, object]()
    for cited, when in op.get_bind().execute(sa.select(answers.c.cited, at).order_by(at)):
        counts.update(cited)
        last |= dict.fromkeys(cited, when)
    rows = [{"source": s, "answers": count, "last_at": last[s]} for s, count in counts.items()]
    op.bulk_insert(citations, rows)
