"""How transactions take turns on PostgreSQL. On SQLite, the one connection does that."""

from sqlalchemy import text

# A holder that freezes is cut off.
_BRIEFLY = "SELECT set_config('idle_in_transaction_session_timeout', '10s', true)"
_SHARING = f"{_BRIEFLY}, pg_advisory_xact_lock_shared(hashtext('askdesk writer'))"

ONE_WRITER = text(f"{_BRIEFLY}, pg_advisory_xact_lock(hashtext('askdesk writer'))")
"""Does for PostgreSQL what BEGIN IMMEDIATE does for SQLite."""
BESIDE_OTHERS = text(_SHARING)
ONE_FOR_SUBJECT = text(
    f"{_SHARING}, pg_advisory_xact_lock(hashtext('askdesk subject'), hashtext(:subject))"
)
