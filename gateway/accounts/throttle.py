"""A limit on guessing passwords, counted in the database so that it holds across replicas."""

import sqlalchemy as sa

from gateway.runtime import Clock
from gateway.storage import Database, lock
from gateway.storage.tables.sessions import sign_in_attempts as attempts
from rag_index.hashing import digest
from rag_index.text import normalize

WINDOW = 15 * 60

# The first is the lowest, so that one guesser cannot lock an account's owner out.
PER_NAME_AND_ADDRESS = 5
PER_NAME = 25
PER_ADDRESS = 100


class Throttle:
    """An attempt counts before its password is checked, so parallel guesses gain nothing."""

    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def attempt(self, name: str, address: str) -> float:
        """Count an attempt and return 0, or return the seconds until one is allowed."""
        now, row = self._clock(), {"name": _key(name), "address": digest(address)}
        same_name, same_address = (attempts.c[column] == value for column, value in row.items())
        limits = (
            (same_name & same_address, PER_NAME_AND_ADDRESS),
            (same_name, PER_NAME),
            (same_address, PER_ADDRESS),
        )
        latest = sa.select(attempts.c.at).order_by(attempts.c.at.desc()).limit(1)
        with self._db.write(durable=False) as conn:
            lock(conn, "sign-in")
            conn.execute(attempts.delete().where(attempts.c.at <= now - WINDOW))
            edges = [conn.scalar(latest.where(same).offset(most - 1)) for same, most in limits]
            if full := [edge for edge in edges if edge is not None]:
                return float(max(full) + WINDOW - now)
            conn.execute(attempts.insert(), {**row, "at": now})
        return 0

    def forgive(self, name: str, address: str | None = None) -> None:
        """Forget the attempts on a name: from one address, or from all."""
        statement = attempts.delete().filter_by(name=_key(name))
        if address is not None:
            statement = statement.filter_by(address=digest(address))
        with self._db.write(durable=False) as conn:
            lock(conn, "sign-in")
            conn.execute(statement)


def _key(name: str) -> str:
    # A digest, because people type their password into the name box.
    return digest(normalize(name.strip()))
