import base64
import time

import pytest
from pydantic import ValidationError
from standardwebhooks import Webhook

from gateway.errors import ConfigError
from tests.support.loopback import Answer

pytestmark = pytest.mark.anyio


async def test_the_reference_library_accepts_each_secret_of_a_rotation(
    post, receiver, clock, signing, monkeypatch
):
    newer = "whsec_" + base64.b64encode(b"n" * 25).decode()
    monkeypatch.setenv("NEWER", newer)
    office = post({"webhooks": [receiver.hook(secrets=["SIGNING", "NEWER"])]})
    clock.now = time.time() - 3600
    office.publish({"title": "Отпуск 🌴"})
    clock.now = time.time()
    await office.deliver()

    [request] = receiver.requests
    for secret in (signing, newer):
        event = Webhook(secret).verify(request.body, request.headers)
        assert event.keys() == {"type", "timestamp", "tenantId", "data"}
        assert (event["tenantId"], event["data"]) == ("acme", {"title": "Отпуск 🌴"})


async def test_meeting_events_go_only_to_a_webhook_that_asks_for_them(post, listen):
    plain, notes = listen(), listen()
    office = post({"webhooks": [plain.hook(), notes.hook(name="notes", events=["meeting.*"])]})
    approval, meeting = office.publish(), office.publish(type="meeting.notes")
    await office.deliver()
    assert (plain.ids, notes.ids) == ([approval], [meeting])


async def test_a_redirect_is_a_failure_and_is_not_followed(post, listen):
    moved, elsewhere = listen(), listen()
    moved.script = [Answer(status=307, headers={"location": elsewhere.url})]
    office = post({"webhooks": [moved.hook()]})
    office.publish()

    assert await office.deliver() == 0
    assert (elsewhere.requests, office.backlog()[0].error) == ([], "HTTP 307")


@pytest.mark.parametrize(
    ("answer", "pause"),
    [
        (Answer(status=429, headers={"retry-after": "30"}), 30),
        (Answer(status=503, headers={"retry-after": "9" * 400}), 3600),
        (Answer(status=410), 86_400),
    ],
)
async def test_a_receiver_that_asks_for_quiet_gets_nothing_meanwhile(
    post, receiver, clock, answer, pause
):
    office = post({"webhooks": [receiver.hook()]})
    receiver.script = [answer]
    office.publish(), office.publish()
    await office.deliver()

    clock.advance(pause - 1)
    assert await office.deliver() == 0
    clock.advance(1)
    assert await office.deliver() == 2


async def test_a_new_url_ends_the_pause_and_gets_what_was_waiting(post, listen, clock):
    gone, new = listen(), listen()
    gone.script = [Answer(status=410)]
    before = post({"webhooks": [gone.hook()]})
    event = before.publish()
    await before.deliver()

    clock.advance(2)
    await post({"webhooks": [new.hook()]}).deliver()
    assert new.ids == [event]


async def test_a_receiver_that_never_answers_is_left_at_the_timeout(post, receiver):
    receiver.script = [lambda request: request.caller_stays(10) and Answer()]
    office = post({"webhooks": [receiver.hook()], "timeout": 0.1})
    office.publish()
    await office.deliver()
    assert office.backlog()[0].error == "no reply in 0.1 s"


async def test_the_company_authority_is_trusted_only_when_named(post, listen, company_tls, clock):
    server, ca_file = company_tls
    delivery = {"webhooks": [listen(server).hook()]}
    distrustful = post(delivery)
    distrustful.publish()
    assert await distrustful.deliver() == 0
    assert "outbound.ca_file" in distrustful.backlog()[0].error

    clock.advance(2)
    assert await post(delivery, ca_file=ca_file).deliver() == 1


async def test_proxy_variables_are_ignored(post, listen, monkeypatch):
    proxy, receiver = listen(), listen()
    for name in ("HTTP_PROXY", "ALL_PROXY", "http_proxy"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    office = post({"webhooks": [receiver.hook()]})
    office.publish()
    assert (await office.deliver(), proxy.requests) == (1, [])


@pytest.fixture
def chat(receiver, monkeypatch):
    monkeypatch.setenv("CHAT_URL", f"{receiver.url}/hooks/t0psecret")
    return lambda kind, **options: {"chats": [{"kind": kind, "url_secret": "CHAT_URL", **options}]}


@pytest.mark.parametrize(
    ("kind", "escaped"),
    [
        ("slack", "&lt;!channel&gt; @all [x](y) &amp;"),
        ("mattermost", "&lt;!channel&gt; @\u200ball \\[x\\](y) &amp;"),
    ],
)
async def test_a_chat_notice_is_a_reference_and_a_link_and_mentions_nobody(
    post, receiver, chat, kind, escaped
):
    office = post(chat(kind), language="ru")
    office.notify("<!channel> @all\n[x](y) &", "https://ai.corp.example/a/1 @here>")
    await office.deliver()

    link = "https://ai.corp.example/a/1%20%40here%3E"
    assert receiver.requests[0].json["text"] == f"Обращение {escaped} нужно проверить: {link}"


async def test_a_channel_hears_only_of_its_namespaces_and_never_an_askers_link(post, chat):
    office = post(chat("slack", namespaces=["hr"]))
    for namespace in ("hr", "it", None):
        office.notify(namespace=namespace)
    with office.db.write() as conn:
        office.outbox.notify_asker(conn, "acme", "a@corp.example", "K7Q2", "https://s", ())
    assert await office.deliver() == 1


async def test_a_failure_shows_neither_the_secret_url_nor_the_reply(post, receiver, chat, caplog):
    receiver.script = [Answer(b"t0psecret is revoked", status=403)]
    office = post(chat("slack"))
    office.notify()
    await office.deliver()

    [record] = caplog.records
    assert record.cause == "HTTP 403"
    assert "t0psecret" not in repr([vars(record), office.rows(), office.backlog()])


@pytest.mark.parametrize("value", ["hunter2", "whsec_c2hvcnQ=", "whsec_" + "я" * 40])
def test_a_bad_secret_stops_the_start_and_is_not_shown(post, receiver, monkeypatch, value):
    monkeypatch.setenv("BAD", value)
    for delivery in (
        {"webhooks": [receiver.hook(secrets=["BAD"])]},
        {"chats": [{"kind": "slack", "url_secret": "BAD"}]},
    ):
        with pytest.raises(ConfigError, match="BAD must") as caught:
            post(delivery)
        assert value not in str(caught.value)


def test_two_destinations_cannot_share_a_name(post, receiver):
    with pytest.raises(ValidationError, match="2 destinations are called 'webhook'"):
        post({"webhooks": [receiver.hook(), receiver.hook()]})
