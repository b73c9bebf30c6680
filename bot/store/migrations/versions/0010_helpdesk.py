"""Questions for a person, calls that wait for a click, and one table for the copies of any card."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    _share_copies()
    op.create_table(
        "escalations",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("answer", sa.String, nullable=False),
        *_required(sa.String, "asker", "asker_name", "language", "topic", "question", "comment"),
        *_required(sa.String, "gist", "owner_name"),
        *_required(sa.JSON, "turns", "place", "cited", "searched"),
        *_required(sa.Boolean, "public", "experts_only"),
        *_required(sa.DateTime, "created_at", "changed_at"),
        sa.Column("asker_key", sa.String, nullable=False, index=True),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("owner", sa.String),
        sa.Column("asked", sa.JSON),
        sa.Column("cards_behind", sa.Boolean, nullable=False, index=True),
        sa.Column("sent_at", sa.DateTime, index=True),
        sa.Column("first_reply_at", sa.DateTime),
        sa.Column("closed_at", sa.DateTime),
        sa.Column("waiting_since", sa.DateTime),
        sa.Column("due_at", sa.DateTime, index=True),
        sa.UniqueConstraint("answer", name="uq_escalations_answer"),
    )
    op.create_table(
        "escalation_events",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("escalation", sa.String, nullable=False, index=True),
        sa.Column("revision", sa.Integer, nullable=False),
        *_required(sa.String, "kind", "person", "name", "text"),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "confirmations",
        sa.Column("id", sa.String, primary_key=True),
        *_required(sa.String, "fork", "asker_name", "language", "tool"),
        *_required(sa.JSON, "label", "args"),
        sa.Column("asker", sa.String, nullable=False, index=True),
        sa.Column("message", sa.JSON),
        sa.Column("direct", sa.Boolean, nullable=False),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("cards_behind", sa.Boolean, nullable=False, index=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.UniqueConstraint("fork", name="uq_confirmations_fork"),
    )


def _share_copies() -> None:
    op.create_table(
        "card_copies",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("subject", sa.String, nullable=False, index=True),
        sa.Column("holder", sa.String),
        sa.Column("shows", sa.String, nullable=False),
        *_required(sa.JSON, "posted", "span"),
        *_required(sa.Boolean, "withheld", "has_form"),
        sa.Column("clicked_at", sa.DateTime),
    )
    op.execute(
        "INSERT INTO card_copies (subject, holder, shows, posted, span, withheld, has_form)"
        " SELECT request, approver, CASE WHEN clicked THEN '' ELSE shows END, posted, '[0, 0]',"
        " withheld, false FROM request_copies ORDER BY id"
    )
    op.drop_table("request_copies")


def _required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:  # type: ignore[type-arg]
    return [sa.Column(name, kind, nullable=False) for name in names]
