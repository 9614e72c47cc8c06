"""Reviewers' accounts: adding, changing and disabling them."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TypedDict, Unpack

import sqlalchemy as sa
from sqlalchemy import Connection

from gateway import audit
from gateway.accounts.reviewers import Permission, Reviewer, Role, find_reviewers
from gateway.audit import OPERATOR, AuditAction
from gateway.config import Settings
from gateway.config.delivery import is_mailbox
from gateway.denials import Declined, Denial
from gateway.runtime import Clock
from gateway.storage import Database, insert, lock
from gateway.storage.tables.reviewers import reviewer_secrets, reviewers
from rag_index.text import normalize

_NAME = re.compile(r"\w([\w .@+'-]{0,118}[\w.])?")


class Changes(TypedDict, total=False):
    role: Role
    user_id: str | None
    email: str | None
    namespaces: tuple[str, ...]
    reviews_meetings: bool | None
    disabled: bool


class Accounts:
    """`by` is the admin who asks, or `None` for the operator at the command line."""

    def __init__(self, settings: Settings, db: Database, clock: Clock) -> None:
        self._settings = settings
        self._db = db
        self._clock = clock

    def active(self, name: str) -> Reviewer | None:
        """The account as it is now, unless it is disabled or its tenant is gone."""
        with self._db.read() as conn:
            found = find_reviewers(conn, usable(self._settings), named(name))
        return found[0] if found else None

    def all(self, by: Reviewer | None) -> list[Reviewer]:
        with self._db.read() as conn:
            return find_reviewers(conn, _managed_by(by))

    def get(self, by: Reviewer | None, name: str) -> Reviewer:
        with self._db.read() as conn:
            return account(conn, by, name)

    def add(self, by: Reviewer | None, new: Reviewer) -> Reviewer:
        if by:
            by.require(Permission.MANAGE_REVIEWERS)
            new = replace(new, tenant=by.tenant)
        with self._db.write() as conn:
            return self._add(conn, actor(by), new)

    def change(self, by: Reviewer | None, name: str, **changes: Unpack[Changes]) -> Reviewer:
        """Disabling an account also ends its sessions and revokes its tokens and links."""
        with self._db.write() as conn:
            if by:  # Or two admins could disable each other at the same moment.
                lock(conn, "accounts", by.tenant)
                by = account(conn, by, by.name)
                by.require(Permission.MANAGE_REVIEWERS)
            old = account(conn, by, name)
            new = replace(old, **changes)
            if by and by.name == old.name and not new.can(Permission.MANAGE_REVIEWERS):
                raise Declined(Denial.OWN_ACCOUNT)
            return self._save(conn, actor(by), old, new)

    def admit(self, claimed: Reviewer, provider: str) -> Reviewer:
        """Create or update the account of someone whom an identity provider vouches for.

        It is found by `external_id` alone: a matching name must not take over a local account.
        """
        with self._db.write() as conn:
            lock(conn, "accounts", claimed.tenant)
            if claimed.external_id is None:
                raise Declined(Denial.INVALID, cause="the identity provider named no subject")
            if not (known := find_reviewers(conn, reviewers.c.external_id == claimed.external_id)):
                return self._add(conn, f"({provider})", claimed)
            old = known[0]
            if old.disabled or old.tenant != claimed.tenant:
                raise Declined(Denial.DISABLED, name=old.name)
            new = replace(claimed, name=old.name, sessions_from=old.sessions_from)
            if claimed.reviews_meetings is None:
                new = replace(new, reviews_meetings=old.reviews_meetings)
            return self._save(conn, f"({provider})", old, new)

    def _add(self, conn: Connection, by: str, new: Reviewer) -> Reviewer:
        if not _NAME.fullmatch(new.name):
            raise Declined(Denial.BAD_NAME)
        self._check(new, new.namespaces)
        row = {**asdict(new), "login": normalize(new.name)}
        statement = insert(conn, reviewers).on_conflict_do_nothing().returning(reviewers.c.name)
        if conn.scalar(statement, row) is None:
            raise Declined(Denial.NAME_TAKEN, name=new.name)
        self._audit(conn, by, AuditAction.REVIEWER_ADDED, new)
        return new

    def _save(self, conn: Connection, by: str, old: Reviewer, new: Reviewer) -> Reviewer:
        if new == old:
            return old
        self._check(new, [name for name in new.namespaces if name not in old.namespaces])
        if new.disabled and not old.disabled:
            new = replace(new, sessions_from=self._clock())
            conn.execute(reviewer_secrets.delete().where(reviewer_secrets.c.reviewer == old.name))
        before = asdict(old)
        values = {column: value for column, value in asdict(new).items() if value != before[column]}
        conn.execute(reviewers.update().where(reviewers.c.name == old.name), values)
        self._audit(conn, by, AuditAction.REVIEWER_CHANGED, new)
        return new

    def _check(self, reviewer: Reviewer, new_namespaces: Sequence[str]) -> None:
        if not (tenant := self._settings.tenants.get(reviewer.tenant)):
            raise Declined(Denial.NOT_FOUND, what="tenant")
        known = sorted({source.namespace for source in tenant.sources})
        for namespace in new_namespaces:
            if namespace not in known:
                raise Declined(Denial.BAD_NAMESPACE, name=namespace, known=", ".join(known))
        if reviewer.email and not is_mailbox(reviewer.email):
            raise Declined(Denial.BAD_EMAIL)

    def _audit(self, conn: Connection, by: str, action: AuditAction, reviewer: Reviewer) -> None:
        audit.record(
            conn,
            reviewer.tenant,
            self._clock(),
            action,
            actor=by,
            reviewer=reviewer.name,
            role=reviewer.role,
            userId=reviewer.user_id,
            limitedTo=reviewer.namespaces,
            permissions=sorted(reviewer.permissions),
            disabled=reviewer.disabled,
        )


def actor(by: Reviewer | None) -> str:
    return by.name if by else OPERATOR


def named(name: str) -> sa.ColumnElement[bool]:
    return reviewers.c.login == normalize(name.strip())


def usable(settings: Settings) -> sa.ColumnElement[bool]:
    return ~reviewers.c.disabled & reviewers.c.tenant.in_(settings.tenants)


def account(conn: Connection, by: Reviewer | None, name: str) -> Reviewer:
    """Their own account, or one that they manage."""
    own = by is not None and normalize(name) == normalize(by.name)
    if not (found := find_reviewers(conn, named(name), sa.true() if own else _managed_by(by))):
        raise Declined(Denial.NOT_FOUND, what="reviewer")
    return found[0]


def _managed_by(by: Reviewer | None) -> sa.ColumnElement[bool]:
    if by is None:
        return sa.true()
    by.require(Permission.MANAGE_REVIEWERS)
    return reviewers.c.tenant == by.tenant
