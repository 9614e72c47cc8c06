"""A reload of the directory holds up the questions that need it, and nothing else."""

import asyncio
import threading

import pytest

from gateway.people import directory, snapshots
from rag_index.sources.accounts import Account
from tests.support.gateway import TENANT

pytestmark = pytest.mark.anyio

SALARY = "What is the salary band of a senior engineer?"


class SlowReads:
    """Each reading of a directory file waits, once it has read the file, until it may `end`."""

    def __init__(self, monkeypatch):
        self.begun, self.end, self.threads = threading.Event(), threading.Event(), []
        read = directory.read

        def slowly(*args, **keys):
            listing = read(*args, **keys)
            self.threads.append(threading.current_thread())
            self.begun.set()
            if threading.current_thread() is not threading.main_thread():
                assert self.end.wait(30)
            return listing

        monkeypatch.setattr(directory, "read", slowly)


@pytest.mark.parametrize("route", ["ask", "say"])
async def test_the_server_answers_during_a_reload_and_a_question_waits_for_it(
    start, monkeypatch, route
):
    async with start() as site:
        assert (await getattr(site, route)(SALARY, "newcomer")).outcome == "not_found"
        reads = SlowReads(monkeypatch)
        file = site.gateway.settings.tenants[TENANT].directory
        file.write_text("user_id,groups\nnewcomer,hr;managers\n")
        asking = asyncio.create_task(getattr(site, route)(SALARY, "newcomer"))
        await asyncio.to_thread(reads.begun.wait, 30)
        assert threading.main_thread() not in reads.threads
        assert (await site.http.get("/healthz")).status_code == 200
        assert not asking.done()
        reads.end.set()
        assert (await asking).outcome == "held"


async def test_a_question_after_a_second_edit_does_not_get_the_first(people, monkeypatch):
    listed = people("user_id,groups\nanna,hr\n")
    reads = SlowReads(monkeypatch)
    people.file.write_text("user_id,groups\nanna,legal\n")
    first = asyncio.create_task(listed.identify_async("acme", "anna"))
    await asyncio.to_thread(reads.begun.wait, 30)
    people.file.write_text("user_id,groups\nanna,it\n")
    later = asyncio.gather(*(listed.identify_async("acme", "anna") for _ in range(50)))
    assert (await listed.identify_async("other", "anna")).id == "anna"
    reads.end.set()
    await first
    assert {asker.principals for asker in await later} == {
        frozenset({"everyone", "staff", "user:anna", "group:it"})
    }
    assert len(reads.threads) == 2


def test_stored_accounts_come_back_whole(db):
    accounts = [Account("a", "Анна", "a@x", ("a1",), ("hr", "cn=hr,dc=x"), True), Account("b")]
    with db.write() as conn:
        snapshots.save(conn, "acme", snapshots.LDAP, accounts, 0)
        assert snapshots.load(conn, "acme", snapshots.LDAP) == accounts
        assert snapshots.load(conn, "other", snapshots.LDAP) == []


async def test_while_the_file_is_broken_nobody_is_told_that_nothing_was_found(start):
    async with start() as site:
        site.gateway.settings.tenants[TENANT].directory.write_text("user_id,groups\n")
        assert (await site.ask(SALARY, "vera")).outcome == "unavailable"
        assert site.count("gaps") == 0
