"""Finds a turn's messages without reading them all."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_index("ix_heard_turn", "heard", ["turn"])
