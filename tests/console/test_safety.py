"""What holds on every page."""

import io
import json
import re
from importlib import resources

import openpyxl
import pytest
from sqlalchemy.exc import OperationalError

from gateway.accounts.reviewers import Role
from gateway.indexing import sync_all
from gateway.web import console
from gateway.web.console.serving import MAX_FORM_BYTES
from rag_index.access import EVERYONE, Audience
from rag_index.documents import Block, Document
from tests.console.support import SALARY, Person, account, admin, fill, held, signed_in
from tests.support.gateway import TENANT

pytestmark = pytest.mark.anyio

MARKUP = """ "'><x-y z=1>"""


def assert_is_text(page):
    assert not page.tree.xpath("//x-y | //*[@z]"), page.path
    for address in page.tree.xpath("//a/@href"):
        assert address.startswith(("/console/", "#", "http://127.0.0.1:8080/s/")), page.path


async def test_markup_stays_text_on_every_page_in_both_languages(site, northlight):
    gateway = site.gateway
    (northlight.parent / "hr" / f"{MARKUP}.pdf").write_text("not a PDF")
    sync_all(gateway.settings, gateway.index, gateway.db)
    blocks = (
        Block("heading", f"Bicycles{MARKUP}", 2),
        Block("paragraph", f"A stolen bicycle is reported to security in room 12.{MARKUP}"),
    )
    title, audience = f"Theft{MARKUP}", Audience.of([EVERYONE])
    url = f"javascript:alert(1)//https://{MARKUP}"
    gateway.index.put([Document(TENANT, "hr/hr", "theft", title, audience, blocks, url)])
    question = f"Where do I report a stolen bicycle?{MARKUP}"
    paths = [*await fill(site, MARKUP), await held(site, question)]
    person = await signed_in(site, admin(site))
    await person.do("/demo", "ask", question=question)

    with_markup = set()
    for path, language in ((path, language) for path in paths for language in ("en", "ru")):
        page = await person.open(f"{path}{'&' if '?' in path else '?'}lang={language}")
        assert page.status == (404 if path == "/nowhere" else 200)
        assert_is_text(page)
        if "<x-y" in page.text:
            with_markup.add(page.path.split("/")[2])
    assert with_markup == {
        "",
        "items",
        "trust",
        "knowledge",
        "meetings",
        "audit",
        "reviewers",
        "demo",
    }

    typed = [
        await person.open("/", params={"reference": MARKUP, "namespace": MARKUP}),
        await person.open("/audit", params={"text": MARKUP, "actor": MARKUP}),
        await person.open("/audit", params={"from": MARKUP}),
        await person.do("/reviewers/new", "add", name=MARKUP, role="admin", namespace=MARKUP),
        await person.do(paths[-1], "compare", text=MARKUP),
        await Person(site).sign_in(MARKUP),
    ]
    for route in ("knowledge", "assistant", "analysis"):
        typed.append(
            await person.do("/playground", "ask", route=route, text=question, user="boris")
        )
    for page in typed:
        assert "&lt;x-y" in page.response.text
        assert_is_text(page)


def test_no_template_turns_escaping_off_or_holds_inline_code():
    for template in (resources.files(console) / "templates").iterdir():
        forbidden = r"\|\s*safe|autoescape|\sstyle=|\son[a-z]+=|<style|<script(?! src)"
        assert not re.search(forbidden, template.read_text("utf-8")), template.name


async def test_a_formula_stays_text_in_the_spreadsheet(site):
    questions = ["=1+1 lawsuit", "+1 lawsuit", "-1 lawsuit", "@SUM(1) lawsuit", "lawsuit;=1+1\x07"]
    items = [await held(site, question) for question in questions]
    person = await signed_in(site, admin(site))
    await person.do(items[0], "reject", comment="#N/A")

    reply = await person.http.get("/console/audit.xlsx")
    sheet = openpyxl.load_workbook(io.BytesIO(reply.content)).active
    cells = {cell.value: cell for row in sheet for cell in row}
    assert {*questions[:4], "lawsuit;=1+1\ufffd", "#N/A"} <= cells.keys()
    assert {cell.data_type for cell in cells.values() if isinstance(cell.value, str)} == {"s"}
    assert all(cells[question].quotePrefix for question in questions[:4])


async def test_a_form_needs_this_sessions_token_and_this_site(site):
    item, person = await held(site), await signed_in(site, admin(site))
    other = await signed_in(site, account(site, "anna", user_id="anna"))
    own, foreign = [
        (await each.open(item)).tree.xpath("//input[@name='csrf']/@value")[0]
        for each in (person, other)
    ]

    async def approve(token, **headers):
        form = {"csrf": token, "do": "approve"}
        return (await person.http.post(f"/console{item}", data=form, headers=headers)).status_code

    assert [await approve(token) for token in ("", foreign, "ж")] == [403] * 3
    assert await approve(own, **{"sec-fetch-site": "same-site"}) == 403
    assert (await person.open(item, params={"do": "approve", "csrf": own})).status == 200
    assert await approve(own) == 200


async def test_an_error_page_repeats_no_text_that_another_site_posted(site):
    item, form = await held(site), {"do": "edit", "text": "Call this number"}
    for person in (Person(site), await signed_in(site, admin(site))):
        for headers in ({}, {"sec-fetch-site": "cross-site"}):
            reply = await person.http.post(f"/console{item}", data=form, headers=headers)
            assert form["text"] not in reply.text


async def test_without_a_session_every_page_but_the_ways_in_leads_to_sign_in(site):
    public = ("/sign-in", "/enter/", "/password/", "/oidc/", "/static/", "/{rest")
    paths = [route.path for route in console.routes() if not any(p in route.path for p in public)]
    assert len(paths) > 20
    for path in paths:
        for reply in (await site.http.get(path), await site.http.post(path)):
            if path not in ("/", "/console") or reply.request.method == "GET":
                assert reply.status_code == 303, path
        assert (await Person(site).open(f"http://127.0.0.1:8080{path}")).path == "/console/sign-in"


async def test_pages_and_errors_have_a_strict_policy_and_are_not_cached(site):
    person = await signed_in(site, admin(site))
    for path in ("/", "/nowhere", "/audit.jsonl"):
        headers = (await person.http.get(f"/console{path}")).headers
        assert headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["content-security-policy"]
        assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")


async def test_an_approver_gets_no_admin_page_and_no_item_that_they_may_not_read(site):
    item = await held(site, SALARY, "anna")
    person = await signed_in(site, account(site, "olga", user_id="olga"))
    for path in (
        "/trust",
        "/trust/new",
        "/meetings",
        "/?queue=meetings",
        "/reviewers",
        "/playground",
    ):
        assert (await person.open(path)).status == 403, path
    assert (await person.do("/reviewers/new", "add", name="me", role="admin")).status == 403
    for action in ("approve", "compare", "redraft"):
        assert (await person.do(item, action)).status == 404
    for path in ("/", "/audit", "/knowledge/sources"):
        assert not re.search("salary|payroll/", (await person.open(path)).text, re.IGNORECASE)
    exported = (await person.http.get("/console/audit.jsonl")).text.splitlines()
    assert [json.loads(line)["question"] for line in exported if "salary" in line] == []


async def test_an_admin_of_one_namespace_cannot_ask_as_someone_else(site):
    person = await signed_in(site, account(site, "head", Role.ADMIN, namespaces=("hr",)))
    assert (await person.do("/playground", "ask", text=SALARY, user="anna")).status == 403


async def test_bad_input_gets_its_cause(site):
    item, person = await held(site), await signed_in(site, admin(site))
    assert "not a number" in (await person.do(item, "approve", reusable="on", days="nan")).text
    assert "not a date" in (await person.open("/audit?to=9999-12-31")).text
    assert (await person.do(item, "edit", text="x" * MAX_FORM_BYTES)).status == 413
    assert (await person.do(item, "unheard of")).status == 404
    assert (await person.open("/items/%00%ff")).status == 404
    assert (await person.open("/audit?cursor=x")).status == 400
    assert (await person.open("/meetings?from=²&queue=%00")).status == 200
    person.http.cookies.set("console_zone", "../../etc")
    assert (await person.open("/overview?days=99999")).status == 200


async def test_a_database_failure_is_a_page_in_plain_words(site, monkeypatch):
    person = await signed_in(site, admin(site))

    def fail():
        raise OperationalError("", None, Exception())

    monkeypatch.setattr(site.gateway.db, "read", fail)
    page = await person.open("/")
    assert (page.status, "Try again" in page.text) == (503, True)
