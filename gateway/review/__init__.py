"""Human review: the gate, the queue, earned trust, verified answers and the audit log.

`gate` is the rule, `submission` applies it to a question, and `approvals.decisions` is the
reviewer's side. `service` puts the parts together.
"""

from gateway.review.service import Review

__all__ = ["Review"]
