"""Edits of `gateway.toml`, a lost index and a wrong clock, as running servers meet them."""

import os

import pytest
from click.testing import CliRunner

from gateway import doctor
from gateway.cli import main
from gateway.config import load
from gateway.errors import ConfigError
from gateway.indexing import summary
from gateway.indexing.run import LEASE
from gateway.storage.leases import Lease
from tests.sources.company import DOOR, FOLDER, PUSH, ask
from tests.support.gateway import SECRET
from tests.support.processes import free_port

pytestmark = pytest.mark.anyio

NARROWED = FOLDER | {"narrow": {"pay": ["group:hr"]}}


@pytest.fixture
def indexed(company):
    company.write("pay/office.md", DOOR)
    company.write("leave.md", "Leave lasts 28 days.")
    company.sync()


async def gets_the_code(site, user="boris"):
    return "ZEBRA77" in (await ask(site, user)).body.decode()


async def test_a_running_server_syncs_by_the_newest_settings(company, indexed, serve, scheduled):
    (company.root / "it").mkdir()
    (company.root / "it/vpn.md").write_text("The VPN is on the portal.")
    async with serve() as site:
        assert await gets_the_code(site)
        company.configure(NARROWED, FOLDER | {"namespace": "it", "path": "it"})
        company.sync_all()
        (company.docs / "leave.md").unlink()
        company.clock.advance(3600)
        await site.run_job("sync")
        assert (await gets_the_code(site), await gets_the_code(site, "anna")) == (False, True)
    assert company.documents().keys() == {"pay/office.md", "vpn.md"}


@pytest.mark.parametrize(
    "sources",
    [
        [NARROWED],
        [FOLDER | {"exclude": ["pay"]}],
        [FOLDER, FOLDER | {"path": "docs/pay", "audience": ["group:hr"]}],
        [FOLDER | {"narrow": {"pya": ["group:hr"]}, "sync_minutes": 0}],
    ],
    ids=["narrowed", "excluded", "a source of its own", "mistyped"],
)
async def test_no_replica_serves_old_rights_for_a_moment_after_a_restart(
    company, indexed, serve, scheduled, sources
):
    async with serve() as old:
        company.configure(*sources)
        async with serve() as new:
            for site in (old, new):
                assert (await ask(site, "boris")).outcome == "unavailable"
            await old.run_job("sync")
            assert not await gets_the_code(old) and not await gets_the_code(new)
            leave = await ask(new, "boris", "How long does leave last?")
            assert (leave.outcome == "unavailable") == ("pya" in str(sources))


async def test_going_back_from_a_mistyped_rule_does_not_serve_what_that_rule_opened(
    company, indexed, serve, scheduled
):
    for settings in (NARROWED, FOLDER | {"narrow": {"pya": ["group:hr"]}}):
        company.configure(settings)
        company.sync()
    company.configure(NARROWED)
    async with serve() as site:
        assert not await gets_the_code(site)
        await site.run_job("sync")
        assert (await gets_the_code(site), await gets_the_code(site, "anna")) == (False, True)


async def test_a_replica_that_restarts_with_an_old_file_undoes_nothing(
    company, indexed, serve, scheduled
):
    stale = company.root / "replica.toml"
    stale.write_text(company.config.read_text())
    os.utime(stale, (0, 0))
    company.configure(NARROWED)
    company.sync()
    async with serve(load(stale)) as site:
        company.clock.advance(3600)
        await site.run_job("sync")
        assert scheduled and not await gets_the_code(site)

    company.settings = load(stale)
    with pytest.raises(ConfigError, match="newer one has replaced"):
        company.sync()
    assert any("newer gateway.toml" in note.finding for note in doctor.data.state(load(stale)))
    stale.touch()
    company.settings = load(stale)
    assert "more people may now read pay/office.md" in summary.describe(company.sync())


@pytest.mark.parametrize(
    ("restored", "is_refused"),
    [
        ([NARROWED], True),
        ([FOLDER | {"exclude": ["pay"]}], True),
        ([FOLDER, FOLDER | {"path": "docs/pay", "audience": ["group:hr"]}], True),
        ([FOLDER | {"audience": ["group:hr"]}], False),  # Every search applies this by itself.
        ([FOLDER, PUSH], False),
    ],
)
def test_serve_refuses_an_old_file_that_closes_what_the_newer_one_opens(
    company, indexed, monkeypatch, restored, is_refused
):
    company.configure(*restored)
    company.sync_all()
    os.utime(backup := company.config.rename(company.root / "backup"), (0, 0))
    company.configure(FOLDER)
    company.sync_all()
    backup.rename(company.config)

    monkeypatch.setenv("AGIL_AI_AGENT_HMAC_SECRET", SECRET)
    monkeypatch.setattr("uvicorn.Server.run", lambda self, sockets: setattr(self, "started", True))
    result = CliRunner().invoke(main, ["serve", "--config", company.config, "--port", free_port()])
    assert (result.exit_code, "save it again" in result.output) == (is_refused, is_refused)


async def test_an_old_server_gives_a_pushed_document_the_newest_rights(company, serve):
    company.configure(PUSH)
    async with serve() as site:
        company.configure(PUSH | {"narrow": {"pay": ["group:hr"]}})
        company.sync()
        await site.http.put("/api/v1/documents/crm/pay/office", json={"text": DOOR})
        assert (await gets_the_code(site), await gets_the_code(site, "anna")) == (False, True)


@pytest.mark.parametrize(
    ("before", "told"),
    [
        ([NARROWED], "more people may now read pay/office.md"),
        ([FOLDER | {"audience": ["group:hr"]}], "more people may now read leave.md, pay/office.md"),
        ([FOLDER | {"exclude": ["pay"]}], "'pay' is no longer excluded"),
        ([FOLDER, FOLDER | {"path": "docs/pay", "audience": ["group:hr"]}], "now read pay/office"),
        ([FOLDER, PUSH], "acme/crm: 0 documents"),
    ],
)
@pytest.mark.parametrize("index_is_lost", [False, True])
def test_a_sync_says_what_a_file_that_was_cut_off_opens_or_drops(
    company, before, told, index_is_lost
):
    company.write("pay/office.md", DOOR)
    company.write("leave.md", "Leave lasts 28 days.")
    company.configure(*before)
    assert "CHECK" not in "".join(map(summary.describe, company.sync_all()))
    if index_is_lost:
        company.lose_index()
    company.configure(FOLDER)
    output = "\n".join(map(summary.describe, company.sync_all()))
    assert told in output and "CHECK" in output
    company.clock.advance(60)
    assert "CHECK" not in summary.describe(company.sync())


def test_narrowing_is_no_cause_for_a_warning(company, indexed):
    for source in (NARROWED, NARROWED | {"audience": ["group:hr"]}):
        company.configure(source)
        company.write("leave.md", f"Leave lasts as {source} says.")
        assert company.sync().cautions == []


@pytest.mark.parametrize("minutes", [15, 0])
async def test_a_lost_index_is_unavailable_and_is_rebuilt_at_once(
    company, indexed, serve, scheduled, minutes
):
    company.configure(FOLDER | {"sync_minutes": minutes})
    async with serve() as site:
        company.lose_index()
        for question in ("What is the door code of the office?", "Is there a fine?"):
            assert (await ask(site, "boris", question)).outcome == "unavailable"
        assert (await site.http.get("/readyz")).status_code == 503
        assert (site.count("gaps"), site.count("approvals")) == (0, 0)
        for _ in range(2):
            await site.run_job("sync")
        assert len(scheduled) == 1 and await gets_the_code(site)
        assert (await ask(site, "boris", "May I bring an iguana?")).outcome == "not_found"


async def test_a_clock_that_is_set_back_suspends_no_sync(company, indexed, serve, scheduled):
    async with serve() as site:
        await site.gateway.db.run(Lease(LEASE, company.clock).acquire)  # Its holder has died.
        (company.docs / "pay/office.md").unlink()
        company.clock.advance(-3600)
        await site.run_job("sync")
        assert not await gets_the_code(site)
