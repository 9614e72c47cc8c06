"""Review, put together."""

from collections.abc import Callable, Iterable

from sqlalchemy import Connection

from gateway.config import Settings
from gateway.library import Library
from gateway.people import People
from gateway.review import keys, locks
from gateway.review.accounts import Accounts
from gateway.review.context import Context
from gateway.review.decisions import Decisions
from gateway.review.delivery import Outbox
from gateway.review.gaps import Gaps
from gateway.review.history import AuditLog
from gateway.review.holds import Holds
from gateway.review.housekeeping import EVERY, Housekeeping
from gateway.review.intake import Intake
from gateway.review.intents import Intents
from gateway.review.meetings import Meetings
from gateway.review.progress import Progress, follow_link
from gateway.review.proofs import Proofs
from gateway.review.queue import Queue
from gateway.review.screening import Screen
from gateway.review.trust import Trust
from gateway.review.verified import VerifiedAnswers
from gateway.runtime import Clock, Job
from gateway.storage import Database
from rag_index.encoders.base import Embedder


class Review:
    """What takes a connection joins the caller's transaction. What takes a reviewer opens its
    own, checks that reviewer's rights, and raises `Declined`. All of it is synchronous.
    """

    def __init__(
        self,
        settings: Settings,
        db: Database,
        library: Library,
        people: People,
        embedder: Embedder,
        outbox: Outbox,
        clock: Clock,
        random: Callable[[], float],
    ) -> None:
        self._context = context = Context(settings, db, library, people, embedder, outbox, clock)
        self.screen = Screen(settings.review)
        self.accounts = Accounts(settings, db, clock)
        self.proofs = Proofs(settings, db, clock)
        self.trust = Trust(context)
        self.intents = Intents(context, self.trust)
        self.verified = VerifiedAnswers(context)
        self.audit = AuditLog(context, self.verified)
        self.gaps = Gaps(context, self.verified)
        holds = Holds(context, self.trust)
        self.meetings = Meetings(context, holds)
        self.queue = Queue(context, self.trust, self.verified, self.audit)
        self.decisions = Decisions(context, holds, self.trust, self.verified)
        self.housekeeping = Housekeeping(
            context, holds, self.trust, self.intents, self.gaps, self.meetings
        )

        intake = Intake(
            context, self.screen, self.trust, self.intents, self.verified, self.gaps, holds, random
        )
        self.remembers = intake.remembers
        self.recall = intake.recall
        self.judge = intake.judge
        self.submit = intake.submit
        self.record_injection = intake.record_injection

    def follow_link(self, token: str) -> Progress | None:
        """What the status page at this address shows."""
        with self._context.db.read() as conn:
            return follow_link(self._context, conn, token)

    def erased_since(
        self,
        conn: Connection,
        tenant: str,
        since: float,
        *,
        users: Iterable[str] = (),
        room: str | None = None,
    ) -> bool:
        """Ask this first in a transaction that stores words heard at `since` or later."""
        subjects = [keys.person(tenant, user) for user in users]
        subjects += [keys.room(tenant, room)] if room else []
        return locks.erased_since(conn, tenant, since, subjects)

    def jobs(self) -> list[Job]:
        return [Job("review", EVERY, lambda: self._context.db.call_aside(self.housekeeping.run))]
