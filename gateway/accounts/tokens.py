"""What proves who a reviewer is: API tokens, one-time links and passwords. All are kept hashed."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import Connection

from gateway import audit
from gateway.accounts.management import account, actor, named, usable
from gateway.accounts.reviewers import Purpose, Reviewer, find_reviewers
from gateway.audit import AuditAction
from gateway.config import Settings
from gateway.denials import Declined, Denial
from gateway.random_names import random_name, token_hash
from gateway.runtime import DAY, Clock
from gateway.storage import Database
from gateway.storage.tables.reviewers import reviewer_secrets, reviewers

PASSWORD_PATH = "/console/password/"
SIGN_IN_PATH = "/console/enter/"

LINK_DAYS = 3
MIN_PASSWORD_CHARS = 12
MAX_PASSWORD_CHARS = 256

_TOKEN_PREFIX = "agw_"  # So that secret scanners can be taught to find a leaked one.
_TOKEN_CHARS = 48

_hasher = PasswordHasher()


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    """Names the token for revoking it. It is no secret."""
    created_at: float
    expires_at: float | None


class Tokens:
    """`by` is the account's owner or an admin, or `None` for the operator at the command line."""

    def __init__(self, settings: Settings, db: Database, clock: Clock) -> None:
        self._settings = settings
        self._db = db
        self._clock = clock

    def issue_token(self, by: Reviewer | None, name: str, days: float | None = None) -> str:
        return self._issue(by, name, Purpose.API, days)

    def password_link(self, by: Reviewer | None, name: str, token: str = "") -> str:
        """A one-time address for setting the password. It voids any earlier one.

        A caller that must show the link again gives a `token` that only it can derive.
        """
        return self.password_address(self._issue(by, name, Purpose.PASSWORD, LINK_DAYS, token))

    def password_address(self, token: str) -> str:
        return self._settings.public_url + PASSWORD_PATH + token

    def sign_in_link(self, by: Reviewer | None, name: str) -> str:
        """A one-time address that signs in with no password. It voids any earlier one."""
        token = self._issue(by, name, Purpose.SIGN_IN, LINK_DAYS)
        return self._settings.public_url + SIGN_IN_PATH + token

    def holder(self, token: str, purpose: Purpose = Purpose.API) -> Reviewer | None:
        """Whose token or link this is. Asking does not use a link up."""
        owner = sa.select(reviewer_secrets.c.reviewer).where(self._valid(token, purpose))
        with self._db.read() as conn:
            return self._usable(conn, reviewers.c.name == owner.scalar_subquery())

    def sign_in_by_link(self, token: str) -> Reviewer:
        with self._db.write() as conn:
            return self._use_up(conn, token, Purpose.SIGN_IN)

    def set_password(self, token: str, password: str) -> Reviewer:
        """Use up a password link. Sessions from before are over."""
        if not self.holder(token, Purpose.PASSWORD):  # Before the hash, which is slow by design.
            raise Declined(Denial.LINK_EXPIRED)
        if not MIN_PASSWORD_CHARS <= len(password) <= MAX_PASSWORD_CHARS:
            raise Declined(Denial.BAD_PASSWORD, least=MIN_PASSWORD_CHARS, most=MAX_PASSWORD_CHARS)
        values = {"password_hash": _hasher.hash(password), "sessions_from": self._clock()}
        with self._db.write() as conn:
            reviewer = self._use_up(conn, token, Purpose.PASSWORD)
            conn.execute(reviewers.update().where(reviewers.c.name == reviewer.name), values)
            self._audit(conn, reviewer, reviewer, AuditAction.PASSWORD_SET)
            return account(conn, None, reviewer.name)

    def check_password(self, name: str, password: str) -> Reviewer | None:
        """As slow for a name that does not exist as for one that does. The caller throttles."""
        with self._db.read() as conn:
            row = conn.execute(
                reviewers.select().where(usable(self._settings), named(name))
            ).first()
        stored = row.password_hash if row else None
        try:
            _hasher.verify(stored or _decoy(), password)
        except VerificationError:
            return None
        return Reviewer.of(row) if row and stored else None

    def tokens(self, by: Reviewer | None, name: str) -> list[Token]:
        columns = reviewer_secrets.c
        query = sa.select(columns.id, columns.created_at, columns.expires_at)
        with self._db.read() as conn:
            theirs = _secrets_of(account(conn, by, name), Purpose.API)
            rows = conn.execute(query.where(theirs).order_by(columns.created_at))
            return [Token(*row) for row in rows]

    def revoke_tokens(self, by: Reviewer | None, name: str, token_id: str | None = None) -> int:
        """One token, or all of them. Returns how many."""
        with self._db.write() as conn:
            owner = account(conn, by, name)
            statement = reviewer_secrets.delete().where(_secrets_of(owner, Purpose.API))
            if token_id is not None:
                statement = statement.where(reviewer_secrets.c.id == token_id)
            revoked = conn.scalars(statement.returning(reviewer_secrets.c.id)).all()
            if token_id is not None and not revoked:
                raise Declined(Denial.NOT_FOUND, what="token")
            for each in revoked:
                self._audit(conn, by, owner, AuditAction.TOKEN_REVOKED, tokenId=each)
            return len(revoked)

    def _issue(
        self, by: Reviewer | None, name: str, purpose: Purpose, days: float | None, token: str = ""
    ) -> str:
        now, token = self._clock(), token or random_name(_TOKEN_CHARS)
        is_token, token_id = purpose is Purpose.API, token[:8]
        token = _TOKEN_PREFIX + token if is_token else token
        with self._db.write() as conn:
            owner = account(conn, by, name)
            if owner.disabled:
                raise Declined(Denial.DISABLED, name=owner.name)
            # A password would let its owner in after the identity provider has shut them out.
            if purpose is Purpose.PASSWORD and owner.external_id:
                raise Declined(Denial.INVALID, cause=f"{owner.name} uses company sign-in")
            if not is_token:
                conn.execute(reviewer_secrets.delete().where(_secrets_of(owner, purpose)))
            row = {
                "token_hash": token_hash(token),
                "id": token_id,
                "reviewer": owner.name,
                "purpose": purpose,
                "created_at": now,
                "expires_at": None if days is None else now + days * DAY,
            }
            conn.execute(reviewer_secrets.insert(), row)
            if is_token:
                self._audit(conn, by, owner, AuditAction.TOKEN_ISSUED, tokenId=token_id)
            else:
                self._audit(conn, by, owner, AuditAction.LINK_ISSUED, purpose=purpose)
        return token

    def _use_up(self, conn: Connection, token: str, purpose: Purpose) -> Reviewer:
        statement = reviewer_secrets.delete().where(self._valid(token, purpose))
        name = conn.scalar(statement.returning(reviewer_secrets.c.reviewer))
        if not (reviewer := self._usable(conn, reviewers.c.name == name)):
            raise Declined(Denial.LINK_EXPIRED)
        return reviewer

    def _usable(self, conn: Connection, which: sa.ColumnElement[bool]) -> Reviewer | None:
        return next(iter(find_reviewers(conn, usable(self._settings), which)), None)

    def _valid(self, token: str, purpose: Purpose) -> sa.ColumnElement[bool]:
        columns = reviewer_secrets.c
        return sa.and_(
            columns.token_hash == token_hash(token),
            columns.purpose == purpose,
            columns.expires_at.is_(None) | (columns.expires_at > self._clock()),
        )

    def _audit(
        self,
        conn: Connection,
        by: Reviewer | None,
        owner: Reviewer,
        action: AuditAction,
        **details: Any,
    ) -> None:
        entry = {"actor": actor(by), "reviewer": owner.name, **details}
        audit.record(conn, owner.tenant, self._clock(), action, **entry)


def _secrets_of(owner: Reviewer, purpose: Purpose) -> sa.ColumnElement[bool]:
    return (reviewer_secrets.c.reviewer == owner.name) & (reviewer_secrets.c.purpose == purpose)


@cache
def _decoy() -> str:
    return _hasher.hash(random_name())
