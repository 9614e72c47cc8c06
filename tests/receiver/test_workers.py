import asyncio
import threading

import pytest

from gateway.errors import Overloaded
from gateway.runtime import Deadline
from gateway.workers import Sender, Workers

pytestmark = pytest.mark.anyio


@pytest.fixture
async def busy():
    """One thread, which is occupied until the event is set."""
    workers, done = Workers(1), threading.Event()
    occupant = asyncio.create_task(workers.infer(done.wait))
    await asyncio.sleep(0)
    yield workers, done
    done.set()
    await occupant
    workers.close()


async def queued(workers, work, **terms):
    task = asyncio.create_task(workers.infer(work, **terms))
    await asyncio.sleep(0)
    return task


async def test_a_flooding_tenant_delays_another_by_one_task(busy):
    workers, done = busy
    order = []
    tasks = [await queued(workers, lambda t=t: order.append(t), sender=Sender(t)) for t in "aaaab"]
    done.set()
    await asyncio.gather(*tasks)
    assert "".join(order) == "abaaa"


async def test_a_flooding_asker_delays_only_themselves(busy):
    workers, done = busy
    order, soon = [], Deadline.after(60)

    def ask(name, deadline):
        return queued(
            workers, lambda: order.append(name), sender=Sender("t", name), deadline=deadline
        )

    flood = [await ask("f", soon) for _ in range(2000)]
    others = [await ask(name, Deadline.after(8)) for name in "abc"]
    assert not workers.is_strained(Sender("t", "d"))
    done.set()
    await asyncio.gather(*others)
    await asyncio.gather(*flood, return_exceptions=True)
    assert "".join(order[:5]) == "abcff"


async def test_the_earliest_deadline_goes_first(busy):
    workers, done = busy
    order = []
    tasks = [
        await queued(
            workers,
            lambda s=seconds: order.append(s),
            sender=Sender(name=seconds),
            deadline=Deadline.after(seconds),
        )
        for seconds in (80, 40, 60)
    ]
    done.set()
    await asyncio.gather(*tasks)
    assert order == [40, 60, 80]


async def test_only_the_tenant_with_the_long_queue_is_refused(busy):
    workers, done = busy
    flood = [await queued(workers, int, sender=Sender("a")) for _ in range(1000)]
    with pytest.raises(Overloaded, match="longer than the deadline"):
        await workers.infer(int, sender=Sender("a"), deadline=Deadline.after(20))
    other = await queued(workers, lambda: "served", sender=Sender("b"), deadline=Deadline.after(8))
    done.set()
    assert await other == "served"
    await asyncio.gather(*flood)


async def test_work_that_was_given_up_never_runs_and_frees_its_place(busy):
    workers, done = busy
    ran = []
    (await queued(workers, lambda: ran.append("cancelled"))).cancel()
    with pytest.raises(Overloaded, match="deadline passed"):
        await workers.infer(lambda: ran.append("late"), deadline=Deadline.after(0.1))
    done.set()
    await workers.infer(lambda: ran.append("next"))
    assert ran == ["next"]
