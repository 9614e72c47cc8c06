import asyncio
import threading
import time

import pytest

from gateway.llm import Declined, LlmError, Message, Priority, Slots, Usage
from gateway.llm.admission import Queue
from gateway.llm.speed import Speed
from gateway.runtime import Deadline
from tests.support.fake_llm import HANG, Slow

pytestmark = pytest.mark.anyio


def said(text="Hello"):
    return [Message("user", text)]


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


async def test_a_cold_model_is_loaded_apart_from_the_questions(fake, connect):
    fake.load_seconds = 0.6
    llm = connect()
    warming = asyncio.create_task(llm.warm_up())
    await until(lambda: fake.loads)
    warming.cancel()
    with pytest.raises(Declined, match="loading"):
        await llm.chat(said(), deadline=Deadline.after(0.1))
    assert not fake.calls

    await until(lambda: not fake.load_seconds)
    assert (await llm.chat(said(), deadline=Deadline.after(10))).text == "OK."
    assert len(fake.loads) == 1


async def test_a_model_unloaded_behind_our_back_is_loaded_again(fake, connect):
    fake.load_seconds = 0.4
    llm = connect()
    with pytest.raises(LlmError, match="in time"):
        await llm.chat(said(), deadline=Deadline.after(0.1))
    await until(lambda: not fake.load_seconds)
    assert (await llm.chat(said(), deadline=Deadline.after(10))).text == "OK."


async def test_a_slow_model_is_declined_until_a_measurement_shows_recovery(fake, connect):
    fake.will(HANG)
    llm = connect(provider="openai-compatible")
    for _ in range(2):
        with pytest.raises(LlmError) as caught:
            await llm.chat(said(), deadline=Deadline.after(0.3))
        assert caught.value.cause == "timeout"
    slow = llm.expected_seconds(said(), 1024)
    fake.will("Quick again, and with plenty to say. " * 500)
    with pytest.raises(Declined, match="too slow"):
        await llm.chat(said("Declined"), deadline=Deadline.after(0.3))

    await until(lambda: llm.expected_seconds(said(), 1024) < slow)
    assert llm.expected_seconds(said(), 1024) < 0.3
    assert not any("Declined" in prompt for prompt in fake.prompts)


async def test_questions_go_before_analysis(fake, connect):
    release = threading.Event()
    fake.will(lambda _: release.wait(20) and "Done.")
    llm = connect()
    calls = [
        asyncio.create_task(llm.chat(said(name), priority=Priority[name.split()[0]]))
        for name in ("ANALYSIS 1", "BACKGROUND", "ANALYSIS 2", "QUESTION 1", "QUESTION 2")
    ]
    await until(lambda: fake.calls)
    release.set()
    await asyncio.gather(*calls)
    order = [prompt.strip() for prompt in fake.prompts]
    assert order == ["ANALYSIS 1", "QUESTION 1", "QUESTION 2", "ANALYSIS 2", "BACKGROUND"]


async def test_a_wait_known_to_be_too_long_is_declined_without_waiting():
    queue = Queue(1)
    async with queue.turn(Priority.ANALYSIS, seconds=600, patience=0):
        with pytest.raises(Declined, match="queue is longer"):
            await queue.turn(Priority.QUESTION, seconds=1, patience=300).__aenter__()


async def test_giving_up_or_being_cancelled_frees_the_turn(fake, connect):
    fake.will(HANG, "Next.")
    llm = connect()
    running = asyncio.create_task(llm.chat(said()))
    await until(lambda: fake.calls)
    waiting = asyncio.create_task(llm.chat(said()))
    with pytest.raises(Declined, match="busy"):
        await llm.chat(said(), deadline=Deadline.after(0.05))
    waiting.cancel()
    running.cancel()
    assert (await llm.chat(said(), deadline=Deadline.after(10))).text == "Next."


@pytest.mark.parametrize("limit", [1, 2])
async def test_workers_share_one_limit(fake, db, connect, limit):
    inside, peaks = [], []

    def busy(_):
        inside.append(1)
        peaks.append(len(inside))
        time.sleep(0.05)
        inside.pop()
        return "Done."

    fake.will(busy)
    workers = [connect(Slots(db, time.time, limit), concurrency=limit) for _ in range(3)]
    await asyncio.gather(*(llm.chat(said()) for llm in workers * 2))
    assert len(peaks) == 6
    assert max(peaks) <= limit


async def test_a_dead_workers_slot_frees_itself(db, clock, fake, connect):
    fake.will(Slow(0, "Free."))
    llm = connect(Slots(db, clock, 1))
    dead = Slots(db, clock, 1)
    async with dead.hold(Priority.QUESTION, seconds=8, patience=10):
        with pytest.raises(Declined, match="other workers"):
            await llm.chat(said(), deadline=Deadline.after(0.1))
        clock.advance(9)
        assert (await llm.chat(said(), deadline=Deadline.after(10))).text == "Free."
    await dead.aclose()


def test_speed_scales_with_the_prompt_and_shrugs_off_one_slow_call():
    speed = Speed()
    for _ in range(3):
        speed.finished(1000, 300, Usage(900, 50, reading_seconds=2, writing_seconds=5), 7)
    speed.timed_out(1000, 300, 60)
    assert speed.predict(1000, 300) == pytest.approx(7)
    assert speed.predict(3000, 300) == pytest.approx(11)
