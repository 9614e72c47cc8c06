"""Old and new editions, as an asker, a reviewer and an admin meet them."""

import pytest

from gateway.accounts.reviewers import Role
from gateway.indexing.pushed import Pushed
from gateway.indexing.summary import describe
from gateway.scoped_index import ScopedIndex
from rag_index import formats
from tests.console.support import account, signed_in
from tests.sources.company import FOLDER, PUSH, ask
from tests.support.clock import DAY

pytestmark = pytest.mark.anyio

ASKED = "What is the daily allowance on a business trip?"


def policy(pounds, opening=""):
    return (
        f"# Travel policy\n\n{opening}\n\n## Booking\n\nBook every trip through the portal, a week"
        f" before you leave.\n\n## Allowance\n\nThe daily allowance on a business trip is {pounds}"
        " pounds.\n\n## Claims\n\nSend your receipts to the finance team within ten days.\n"
    )


@pytest.fixture
def editions(company):
    company.write("Travel 2024.md", policy(30))
    company.write("Travel 2026.md", policy(45))
    return company.sync()


async def test_the_edition_in_force_answers_and_the_old_one_only_when_asked_for(editions, serve):
    assert "set aside: Travel 2024.md: there is a later edition (see Travel 2026.md)" in describe(
        editions
    )
    async with serve() as site:
        now = (await ask(site, "anna", ASKED)).reply
        then = await ask(site, "anna", "What was the daily allowance on a business trip in 2024?")
        joined = await ask(site, "anna", f"I joined in 2024. {ASKED}")
    assert "45 pounds" in now.answer
    assert now.citations[0].title == "Travel policy (2026) › Allowance"
    assert then.reply.answer.startswith("This is from an edition that is no longer in force:")
    assert "30 pounds" in then.reply.answer
    assert "30 pounds" not in joined.reply.answer


@pytest.mark.parametrize(
    ("follow_up", "pounds"),
    [
        ("and now?", 45),
        ("and in 2026?", 45),
        ("and in the new policy?", 45),
        ("and abroad?", 30),
        ("and in the old policy, before 2026?", 30),
    ],
)
def test_a_follow_up_keeps_to_the_old_edition_until_it_names_another_time(
    company, editions, follow_up, pounds
):
    index = ScopedIndex(company.settings, company.index, company.clock)
    earlier = ["What was the daily allowance on a business trip in 2024?"]
    hits = index.search("acme", company.asker("anna"), follow_up, earlier=earlier).hits
    assert {hit.text[-10:] for hit in hits if "pounds" in hit.text} == {f"{pounds} pounds."}


async def test_who_may_not_read_the_new_edition_gets_the_ordinary_held_reply(company, serve):
    company.configure(FOLDER | {"narrow": {"Travel 2026.md": ["group:hr"]}})
    company.write("Travel 2024.md", policy(30))
    company.write("Travel 2026.md", policy(45))
    company.write("Lawsuits.md", "# Lawsuits\n\nTell the lawyers about a lawsuit at once.")
    company.sync()
    async with serve() as site:
        held, other = [
            await ask(site, "boris", text) for text in (ASKED, "Who is told of a lawsuit?")
        ]
        assert "45 pounds" in (await ask(site, "anna", ASKED)).reply.answer
    assert held.outcome == other.outcome == "held"
    assert held.reply.answer[:40] == other.reply.answer[:40]
    assert not any(word in held.body.decode() for word in ("pounds", "Travel", "edition"))


async def test_twins_are_held_only_where_they_differ_and_the_reviewer_sees_both(company, serve):
    company.write("HR/Travel.md", policy(30))
    company.write("Shared/Travel.md", policy(45))
    company.sync()
    async with serve() as site:
        agreed = await ask(site, "anna", "When do I send my receipts to the finance team?")
        held = await ask(site, "anna", ASKED)
        item = await site.http.get(f"/api/v1/approvals/{held.approval_id}")
    assert (agreed.outcome, held.outcome) == ("answered", "held")
    assert item.json()["reasons"] == ["edition_in_doubt"]
    assert "30 pounds" in item.text
    assert "45 pounds" in item.text


@pytest.mark.parametrize(("namespaces", "is_named"), [(("hr",), False), (("hr", "board"), True)])
async def test_an_admin_learns_no_file_name_from_beyond_their_namespaces(
    company, serve, namespaces, is_named
):
    company.write("hr/Travel 2024.md", policy(30))
    company.write("board/Merger/Travel 2026.md", policy(45))
    company.configure(*(FOLDER | {"namespace": n, "path": f"docs/{n}"} for n in ("hr", "board")))
    company.sync_all()
    async with serve() as site:
        head = account(site, "head", Role.ADMIN, "acme", namespaces=namespaces)
        page = await (await signed_in(site, head)).open("/knowledge/sources")
    assert "Travel 2024.md · there is a later edition" in page.text
    assert ("Merger" in page.text) == is_named


async def test_the_operator_overrules_it(company, editions, serve):
    company.configure(FOLDER | {"out_of_force": ["travel 2026.*"]})
    [aside] = company.sync().set_aside
    assert (aside.path, aside.cause) == ("Travel 2026.md", "operator")
    async with serve() as site:
        assert "30 pounds" in (await ask(site, "anna", ASKED)).reply.answer
    company.configure(FOLDER | {"in_force": ["*"]})
    assert not company.sync().set_aside


async def test_an_edition_takes_force_on_its_day_with_no_sync(company, clock, serve):
    company.write("Travel.md", policy(30))
    company.write("Travel new.md", policy(45, "Effective from 20 January 2027."))
    company.sync()
    async with serve() as site:
        assert "30 pounds" in (await ask(site, "anna", ASKED)).reply.answer
        clock.advance(6 * DAY)
        assert "45 pounds" in (await ask(site, "anna", ASKED)).reply.answer


async def test_an_old_edition_answers_again_when_the_new_one_is_deleted(company, editions):
    (company.docs / "Travel 2026.md").unlink()
    assert not company.sync().set_aside
    assert "30 pounds" in company.found("anna", ASKED)


async def test_a_new_edition_withdraws_what_was_approved_from_the_old(company, serve):
    company.configure(FOLDER | {"review": "full"})
    company.write("Travel 2024.md", policy(30))
    company.sync()
    async with serve() as site:
        approval = f"/api/v1/approvals/{(await ask(site, 'anna', ASKED)).approval_id}/approve"
        (await site.http.post(approval, json={"reusable": True})).raise_for_status()
        assert "30 pounds" in (await ask(site, "boris", ASKED)).reply.answer
        company.write("Travel 2026.md", policy(45))
        company.sync()
        for user in ("anna", "boris"):
            assert "30 pounds" not in (await ask(site, user, ASKED)).body.decode()


async def test_an_answer_approved_about_the_old_edition_is_not_given_for_today(company, serve):
    company.configure(FOLDER | {"review": "full"})
    company.write("Travel 2024.md", policy(30))
    company.write("Travel 2026.md", policy(45))
    company.sync()
    async with serve() as site:
        held = await ask(site, "anna", "What was the daily allowance on a business trip earlier?")
        old = await ask(site, "anna", "What is the daily allowance in the previous travel policy?")
        for item in (held, old):
            approval = f"/api/v1/approvals/{item.approval_id}/approve"
            (await site.http.post(approval, json={"reusable": True})).raise_for_status()
        for text in (ASKED, "What is the daily allowance in the travel policy?"):
            assert "30 pounds" not in (await ask(site, "boris", text)).body.decode()


async def test_a_pushed_edition_makes_a_sync_due_which_sets_the_old_one_aside(company, scheduled):
    company.configure(PUSH)
    company.sync()
    pushed = Pushed(company.db, company.index, company.settings, "acme", "crm")
    for path, pounds in (("travel/2024", 30), ("travel/2026", 45)):
        pushed.put(path, formats.read(".md", policy(pounds, f"Version {pounds}").encode()), None, 0)
    await company.sync_job().run()
    assert "30 pounds" not in company.found("anna", ASKED)


async def test_a_push_at_the_end_of_a_sync_makes_another_due(company, scheduled, monkeypatch):
    company.configure(PUSH)
    pushed = Pushed(company.db, company.index, company.settings, "acme", "crm")
    compare = company.index.compare_editions

    def push(year, pounds):
        pushed.put(f"travel/{year}", formats.read(".md", policy(pounds).encode()), None, 0)

    def compare_and_push(*arguments):
        found = compare(*arguments)
        push(2026, 45)
        return found

    push(2024, 30)
    with monkeypatch.context() as patched:
        patched.setattr(company.index, "compare_editions", compare_and_push)
        company.sync()
    for _ in range(2):
        await company.sync_job().run()
    assert len(scheduled) == 1
    assert "30 pounds" not in company.found("anna", ASKED)


def test_files_that_only_their_names_tell_apart_are_found_by_them(company):
    for client, days in (("Vega", 14), ("Orion", 45)):
        company.write(f"{client}/contract.md", f"# Contract\n\nInvoices are paid in {days} days.")
    company.sync()
    for client, days in (("Vega", 14), ("Orion", 45)):
        assert str(days) in company.hits("anna", f"When does {client} pay invoices?")[0].text
