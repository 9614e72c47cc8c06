import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway.checker import samples
from gateway.contract import Route
from gateway.errors import Refusal
from gateway.storage import replays
from gateway.storage.replays import Key, Sent
from tests.support.clock import DAY
from tests.support.fake_llm import FakeLlm, Slow
from tests.support.gateway import TENANT

KEY = Key.of("acme", "id", "knowledge", b"body")
SENT = Sent(b"reply", "answered")


def begin(db, key=KEY, now=0):
    with db.write() as conn:
        return replays.begin(conn, key, now)


def finish(db, settle=lambda: SENT):
    with db.write() as conn:
        return replays.finish(conn, KEY, settle, 1)


def test_the_same_bytes_get_the_same_reply_for_two_minutes(db):
    assert begin(db) is None
    finish(db)
    assert begin(db, now=119).sent == SENT
    with pytest.raises(Refusal, match="two minutes"):
        begin(db, now=121)


def test_an_id_is_for_one_body_and_route_of_one_tenant(db):
    begin(db)
    for route, body in [("knowledge", b"other"), ("assistant", b"body")]:
        with pytest.raises(Refusal, match="another body or route"):
            begin(db, Key.of("acme", "id", route, body))
    assert begin(db, Key.of("other", "id", "knowledge", b"body")) is None


def test_of_many_attempts_only_one_settles(db):
    settled = []

    def attempt(number):
        begin(db)
        return finish(db, lambda: settled.append(number) or Sent(bytes([number]), "held"))

    with ThreadPoolExecutor(8) as pool:
        replies = set(pool.map(attempt, range(8)))
    assert replies == {Sent(bytes(settled), "held")}


def test_replies_expire_before_ids(db):
    begin(db)
    finish(db)
    with db.write() as conn:
        replays.expire(conn, 121)
    with pytest.raises(Refusal, match="no longer kept"):
        begin(db)
    with db.write() as conn:
        replays.expire(conn, 31 * DAY)
    assert begin(db) is None


@pytest.mark.anyio
async def test_a_retry_joins_the_running_attempt(start):
    request = samples.knowledge(TENANT, "room", "How often are laptops replaced?", "boris")
    with FakeLlm(Slow(0.3, {"answer": []})) as model:
        async with start(llm=model.settings()) as site:
            first, second = await asyncio.gather(
                *(site.send(Route.KNOWLEDGE, request) for _ in "12")
            )
            assert site.count("approvals") == 1
    assert (first.body, first.approval_id) == (second.body, second.approval_id)
    assert len(model.calls) == 1


@pytest.mark.anyio
async def test_a_retry_takes_over_a_dead_attempt(start):
    request = samples.knowledge(TENANT, "room", "How often are laptops replaced?", "boris")
    key = Key.of(TENANT, request["requestId"], "knowledge", samples.serialise(request))
    async with start() as site:
        begin(site.gateway.db, key, now=site.gateway.clock() - 7.9)
        assert (await site.send(Route.KNOWLEDGE, request)).outcome == "answered"
