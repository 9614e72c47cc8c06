"""Events and notices: stored with the change that caused them, then delivered at least once."""

from gateway.review.delivery.courier import Courier, couriers, jobs
from gateway.review.delivery.notices import Occasion
from gateway.review.delivery.outbox import Outbox
from gateway.review.delivery.queue import Backlog, backlog

__all__ = ["Backlog", "Courier", "Occasion", "Outbox", "backlog", "couriers", "jobs"]
