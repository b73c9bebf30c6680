"""Each job names the request and the fork that it needs, so that erasing can spare them."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    added = sa.Column("request", sa.String), sa.Column("fork", sa.String)
    for column in added:
        op.add_column("jobs", column)
    names = ("number", "kind", "request", "fork")
    jobs = sa.table("jobs", sa.column("payload", sa.JSON), *map(sa.column, names))
    db = op.get_bind()
    for job in db.execute(jobs.select().where(jobs.c.payload.is_not(None))).all():
        row = jobs.update().filter_by(number=job.number)
        if job.kind == "sync request":
            db.execute(row.values(request=job.payload))
        elif job.kind == "message" and (resume := job.payload.get("resume")):
            db.execute(row.values(request=resume.get("request"), fork=resume["fork"]))
