"""Human review: the gate, the queue, earned trust, verified answers and the audit log.

`gate` is the rule, `intake` applies it to a question, and `decisions` is the reviewer's side.
`Review` puts the parts together.
"""

from gateway.review.gate import Reason
from gateway.review.items import Kind, Status
from gateway.review.meetings import Meeting, MeetingItem, MeetingText
from gateway.review.problems import Declined, Problem
from gateway.review.reviewers import Permission, Reviewer, Role
from gateway.review.service import Review

__all__ = [
    "Declined",
    "Kind",
    "Meeting",
    "MeetingItem",
    "MeetingText",
    "Permission",
    "Problem",
    "Reason",
    "Review",
    "Reviewer",
    "Role",
    "Status",
]
