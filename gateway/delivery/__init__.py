"""Events and notices: stored with the change that caused them, then delivered at least once."""

from gateway.delivery.courier import Courier, couriers, jobs
from gateway.delivery.outbox import Occasion, Outbox
from gateway.delivery.queue import Backlog, backlog

__all__ = ["Backlog", "Courier", "Occasion", "Outbox", "backlog", "couriers", "jobs"]
