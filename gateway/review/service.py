"""Review, put together."""

from collections.abc import Callable
from functools import partial

from gateway.review.answers.gaps import Gaps
from gateway.review.answers.publishing import Publishing
from gateway.review.answers.source_choice import SourceChoice
from gateway.review.answers.suggestions import page_at
from gateway.review.answers.twins import Twins
from gateway.review.answers.verified import VerifiedAnswers
from gateway.review.approvals.asker_status import follow_link
from gateway.review.approvals.decisions import Decisions
from gateway.review.approvals.followers import Followers
from gateway.review.approvals.holds import Holds
from gateway.review.approvals.inbox import Inbox
from gateway.review.approvals.meetings import Meetings
from gateway.review.approvals.queue import Queue
from gateway.review.approvals.releases import Releases
from gateway.review.approvals.withdrawals import Withdrawals
from gateway.review.audit_log import AuditLog
from gateway.review.autonomy.intents import Intents
from gateway.review.autonomy.trust import Trust
from gateway.review.context import Context
from gateway.review.housekeeping import EVERY, Housekeeping
from gateway.review.precedents.lessons import Lessons
from gateway.review.precedents.matches import Matches
from gateway.review.precedents.service import Precedents
from gateway.review.submission import Submissions
from gateway.review.triggers import Triggers
from gateway.runtime import Job
from rag_index.likeness import Likeness


class Review:
    """What takes a connection joins the caller's transaction. What takes a reviewer opens its
    own, checks that reviewer's rights, and raises `Declined`. All of it is synchronous.
    """

    def __init__(self, context: Context, random: Callable[[], float]) -> None:
        self._db = context.db
        self.triggers = Triggers(context.rules.trigger_words)
        self.trust = Trust(context)
        self.intents = Intents(context, self.trust)
        self.verified = VerifiedAnswers(context)
        self.audit = AuditLog(context, self.verified)
        holds = Holds(context, self.trust)
        self.meetings = Meetings(context, holds)

        likeness = Likeness(
            context.scoped_index.index.encoders.matcher, context.rules.question_similarity
        )
        matches = Matches(context, self.verified, self.intents, self.triggers, likeness)
        self.precedents = Precedents(context, matches, Lessons(context, self.triggers, likeness))
        self.choice, twins = SourceChoice(context), Twins(context, self.verified, matches.catalog)
        followers = Followers(context, holds, self.verified, matches)
        self.publishing = Publishing(context, self.verified, self.choice, twins, followers)
        self.gaps = Gaps(context, self.publishing)

        self.queue = Queue(context, self.trust, self.verified, matches, self.choice, self.audit)
        self.decisions = Decisions(context, holds, self.trust, self.publishing)
        self.withdrawals = Withdrawals(context, holds, self.trust, self.verified, followers)
        self.housekeeping = Housekeeping(
            context, holds, self.trust, self.intents, self.gaps, twins, self.precedents
        )
        self.submissions = Submissions(
            context, self.trust, self.intents, self.verified, self.gaps, holds, matches, random
        )
        self.inbox = Inbox(context)
        self.releases = Releases(context, holds, self.submissions)
        self.follow_link = partial(follow_link, context)
        self.sections_at = partial(page_at, context)

    def jobs(self) -> list[Job]:
        return [Job("review", EVERY, lambda: self._db.call_aside(self.housekeeping.run))]
