from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway.accounts import throttle
from gateway.accounts.reviewers import Role
from gateway.accounts.throttle import Throttle
from gateway.config.console import ConsoleSettings
from gateway.web.console.request import LIVE_HEADER
from tests.console.support import PASSWORD, Person, account, admin, held, signed_in, with_password

pytestmark = pytest.mark.anyio


async def test_a_password_link_sets_the_password_once_and_ends_older_sessions(site):
    anna = account(site, "anna")
    before, person = await signed_in(site, anna), Person(site)
    link = site.gateway.tokens.password_link(None, "anna")
    await person.open(link)

    assert "differ" in (await person.do(link, "set", password=PASSWORD, again="another")).text
    assert "from 12 to" in (await person.do(link, "set", password="short", again="short")).text
    assert (await person.do(link, "set", password=PASSWORD, again=PASSWORD)).path == "/console/"
    assert (await Person(site).open(link)).status == 404
    assert not await before.is_signed_in()
    assert (await Person(site).sign_in("Anna")).path == "/console/"


async def test_opening_a_sign_in_link_does_not_use_it_up_but_signing_in_does(site):
    link = site.gateway.tokens.sign_in_link(None, admin(site).name)
    scanner, person = Person(site), Person(site)
    await scanner.open(link)
    await person.open(link)

    assert (await person.do(link, "enter")).path == "/console/"
    assert (await scanner.do(link, "enter")).status == 404
    assert not await scanner.is_signed_in()


async def test_a_wrong_password_an_unknown_name_and_no_password_read_alike(site):
    with_password(site, admin(site))
    account(site, "anna")
    tries = [("vera", "wrong"), ("nobody", PASSWORD), ("anna", "")]
    pages = [await Person(site).sign_in(*each) for each in tries]
    assert {(page.status, page.text) for page in pages} == {(403, pages[0].text)}


async def test_sign_in_leads_back_to_the_page_asked_for_but_never_out_of_the_console(site):
    name, item, person = with_password(site, admin(site)), await held(site), Person(site)
    form = str((await person.open(item)).response.url)
    assert (await person.sign_in(name, path=form)).path == f"/console{item}"

    for address in ("https://other.example/console/", "//other.example", "/console/\\x", "/s/1"):
        reply = await person.http.get(
            "/console/sign-in", params={"next": address}, follow_redirects=False
        )
        assert reply.headers["location"] == "/console/"


async def test_guessing_is_throttled_across_replicas_until_the_window_passes(
    site, open_site, clock
):
    name = with_password(site, admin(site))
    async with open_site() as replica:
        for n in range(throttle.PER_NAME_AND_ADDRESS):
            await Person((site, replica)[n % 2]).sign_in(name, "wrong")
        refused = await Person(replica).sign_in(name.upper())
    assert (refused.status, "15 minutes" in refused.text) == (429, True)
    assert (await Person(site, "127.0.0.2").sign_in(name)).path == "/console/"
    clock.advance(throttle.WINDOW)
    assert (await Person(site).sign_in(name)).path == "/console/"


def test_parallel_guesses_get_no_more_attempts(db, clock):
    with ThreadPoolExecutor(8) as pool:
        waits = list(pool.map(lambda _: Throttle(db, clock).attempt("anna", "here"), range(16)))
    assert waits.count(0) == throttle.PER_NAME_AND_ADDRESS


def test_one_name_is_limited_from_all_addresses_and_one_address_for_all_names(db, clock):
    limit = Throttle(db, clock)
    spread = [limit.attempt("anna", f"address {n}") for n in range(throttle.PER_NAME + 1)]
    sprayed = [limit.attempt(f"name {n}", "here") for n in range(throttle.PER_ADDRESS + 1)]
    assert spread == [0] * throttle.PER_NAME + [throttle.WINDOW]
    assert sprayed == [0] * throttle.PER_ADDRESS + [throttle.WINDOW]
    limit.forgive("anna")
    assert limit.attempt("anna", "elsewhere") == 0


async def test_an_idle_session_ends_though_its_page_keeps_updating(site, clock):
    person = await signed_in(site, admin(site))
    clock.advance(119 * 60)
    assert (await person.open("/", headers={LIVE_HEADER: "1"})).path == "/console/"
    clock.advance(60)
    assert not await person.is_signed_in()


async def test_a_session_in_use_ends_after_its_hours(site, clock):
    person, alive = await signed_in(site, admin(site)), []
    for _ in range(12):
        clock.advance(3600)
        alive.append(await person.is_signed_in())
    assert alive == [True] * 11 + [False]


async def test_disabling_an_account_ends_its_sessions_for_good(site):
    person = await signed_in(site, account(site, "anna"))
    site.gateway.accounts.change(None, "anna", disabled=True)
    assert not await person.is_signed_in()
    site.gateway.accounts.change(None, "anna", disabled=False)
    assert not await person.is_signed_in()


async def test_a_change_of_role_applies_to_a_running_session(site):
    person = await signed_in(site, admin(site))
    assert (await person.open("/reviewers")).status == 200
    site.gateway.accounts.change(None, "vera", role=Role.APPROVER)
    assert (await person.open("/reviewers")).status == 403


async def test_signing_out_ends_the_session_on_the_server(site):
    person, copy = await signed_in(site, admin(site)), Person(site)
    copy.http.cookies.update(person.http.cookies)
    assert await copy.is_signed_in()
    await person.do("/sign-in", "sign_out")
    assert not await copy.is_signed_in()


async def test_the_cookie_from_before_sign_in_is_no_session(site):
    name, person, copy = with_password(site, admin(site)), Person(site), Person(site)
    await person.open("/sign-in")
    copy.http.cookies.update(person.http.cookies)
    await person.sign_in(name)
    assert (await person.is_signed_in(), await copy.is_signed_in()) == (True, False)


async def test_behind_https_and_a_path_cookies_are_secure_and_links_keep_the_path(open_site):
    async with open_site(public_url="https://corp.example/ai") as site:
        # The proxy takes the path off.
        reply = await site.http.get("https://corp.example/console/audit")
    assert reply.headers["location"] == "/ai/console/sign-in?next=%2Fai%2Fconsole%2Faudit"
    name, *flags = reply.headers["set-cookie"].split("; ")
    assert name.startswith("__Host-")
    assert {"Secure", "HttpOnly", "SameSite=lax"} <= set(flags)


def test_settings_must_leave_a_way_in():
    with pytest.raises(ValueError, match=r"needs \[console.oidc\]"):
        ConsoleSettings(passwords=False)
