import asyncio
import threading

import pytest

from gateway.delivery import jobs
from gateway.delivery.courier import backoff
from tests.support.clock import DAY
from tests.support.loopback import Answer

pytestmark = pytest.mark.anyio


async def test_an_event_exists_only_if_its_transaction_commits(shared_post, receiver):
    post = shared_post({"webhooks": [receiver.hook()]})
    with pytest.raises(ZeroDivisionError), post.db.write() as conn:
        post.outbox.publish(conn, "acme", "approval.created", {})
        raise ZeroDivisionError
    kept = post.publish({"note": "личное"}, user="anna")

    assert await post.deliver() == 1
    assert receiver.ids == [kept]
    assert [(row.state, row.body, row.about) for row in post.rows()] == [("delivered", None, None)]
    assert post.backlog() == []


async def test_retries_back_off_and_keep_the_id_across_restarts(shared_post, receiver, clock):
    delivery = {"webhooks": [receiver.hook()]}
    receiver.script = [Answer(status=500), None]
    event = shared_post(delivery).publish()

    for seconds, attempts in [(0, 1), (1.4, 1), (0.7, 2), (2.9, 2), (1.2, 3), (DAY, 3)]:
        clock.advance(seconds)
        await shared_post(delivery).deliver()
        assert receiver.ids == [event] * attempts


def test_backoff_stops_growing_at_ten_minutes():
    assert 450 <= backoff(10) <= 600
    assert 450 <= backoff(100_000) <= 600


async def test_replicas_deliver_each_event_once_and_in_order(shared_post, receiver):
    replicas = [shared_post({"webhooks": [receiver.hook()]}) for _ in range(4)]
    events = [replicas[number % 4].publish() for number in range(30)]

    assert sum(await asyncio.gather(*(replica.deliver() for replica in replicas))) == 30
    assert receiver.ids == events


async def stalled(post, receiver):
    """Start a delivery, and return when the receiver has the request but has not answered."""
    arrived, release = threading.Event(), threading.Event()
    receiver.script = [lambda _: (arrived.set(), release.wait(10), Answer())[-1]]
    task = asyncio.create_task(post.couriers[0].deliver())
    assert await asyncio.to_thread(arrived.wait, 10)
    return task, release


async def test_a_worker_that_dies_while_sending_is_replaced(shared_post, receiver, clock):
    dying, other = (shared_post({"webhooks": [receiver.hook()]}) for _ in range(2))
    event = dying.publish()
    task, release = await stalled(dying, receiver)
    task.cancel()
    release.set()

    assert await other.deliver() == 0
    clock.advance(7)
    assert await other.deliver() == 1
    assert receiver.ids == [event, event]


async def test_a_slow_send_keeps_its_lease(post, receiver, clock, monkeypatch):
    monkeypatch.setattr("gateway.delivery.courier._LEASE", 0.03)
    slow, other = (post({"webhooks": [receiver.hook()]}) for _ in range(2))
    slow.publish()
    task, release = await stalled(slow, receiver)
    clock.advance(60)
    await asyncio.sleep(0.3)

    assert await other.deliver() == 0
    release.set()
    assert await task == 1


async def test_a_stalled_receiver_does_not_delay_another(post, listen):
    stuck, well = listen(), listen()
    office = post({"webhooks": [stuck.hook(name="stuck"), well.hook(name="well")]})
    event = office.publish()
    task, release = await stalled(office, stuck)

    assert await office.couriers[1].deliver() == 1
    release.set()
    await task
    assert stuck.ids == well.ids == [event]


async def test_a_refused_event_does_not_block_later_ones(post, receiver, clock):
    office = post({"webhooks": [receiver.hook()]})
    receiver.script = [Answer(status=422)]
    refused, later = office.publish(), office.publish()
    await office.deliver()
    clock.advance(1)

    assert await office.deliver() == 1
    assert receiver.ids == [refused, later]


async def test_erasure_drops_exactly_the_messages_about_the_subject(shared_post, receiver):
    post = shared_post({"webhooks": [receiver.hook()]})
    post.publish(user="anna")
    post.publish(users=["boris", "anna"], room="standup")
    post.publish(room="%" * 5000)
    kept = [post.publish(user="anna2"), post.publish(room="anna"), post.publish()]
    kept.append(post.publish(tenant="other", user="anna"))

    assert post.erase() == 0
    assert post.erase(users=["anna"]) == 2
    assert post.erase(rooms=["%" * 5000]) == 1
    await post.deliver()
    assert receiver.ids == kept


async def test_erasure_during_a_run_stops_the_rest_and_loses_no_newer_event(shared_post, receiver):
    post = shared_post({"webhooks": [receiver.hook()]})
    in_flight, _ = post.publish(user="anna"), post.publish(user="anna")
    task, release = await stalled(post, receiver)
    post.erase(users=["anna"])
    newer = post.publish(user="boris")
    release.set()
    await task

    assert receiver.ids == [in_flight, newer]


async def test_an_old_message_loses_its_text_and_later_its_record(shared_post, receiver, clock):
    post = shared_post({"webhooks": [receiver.hook()], "retry_days": 2})
    sweep = jobs(post.settings, post.db, clock)[-1].run
    receiver.script = [Answer(b"secret detail", status=503)]
    post.publish({"note": "личное"})
    made = clock()
    await post.deliver()

    states = []
    for days in (1.9, 0.2, 7.1):
        clock.advance(days * DAY)
        await sweep()
        with_text = sum(row.body is not None for row in post.rows())
        states += [(b.waiting, b.failed, b.oldest, b.error, with_text) for b in post.backlog()]
    assert states == [(1, 0, made, "HTTP 503", 1), (0, 1, None, "HTTP 503", 0)]
    assert post.rows() == []


def test_nothing_is_stored_for_a_tenant_with_nowhere_to_send(post):
    office = post({})
    assert office.publish() != office.publish(tenant="removed")
    office.notify(emails=["anna@corp.example"])
    assert office.rows() == []
