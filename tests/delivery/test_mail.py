import asyncio
import base64
import email
import email.policy
from urllib.parse import parse_qsl

import pytest
from aiosmtpd.smtp import SMTP, AuthResult
from pydantic import ValidationError

from tests.support.loopback import Answer

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore:.*(login_data|AUTH)")]

LINK = "https://ai.corp.example/s/" + "k" * 90


class Mailboxes:
    def __init__(self):
        self.letters = []
        self.refusals = {}
        self.logins = []
        self.valid_tokens = []
        self.takes_passwords = True

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refusals:
            return self.refusals.pop(address)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.letters.append((envelope.rcpt_tos, letter))
        return "250 OK"

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append(login)
        if not self.takes_passwords:
            refusal = "535 5.7.139 Authentication unsuccessful, basic authentication is disabled."
            return AuthResult(success=False, handled=False, message=refusal)
        return AuthResult(success=login == (b"gateway", b"right"), handled=False)

    async def auth_XOAUTH2(self, server, args):
        right = [f"user=ai@corp.example\1auth=Bearer {token}\1\1" for token in self.valid_tokens]
        return AuthResult(success=base64.b64decode(args[1]).decode() in right, handled=False)

    def settings(self, security="none", **options):
        server = {"host": "127.0.0.1", "port": self.port, "security": security}
        return {"email": {**server, "sender": "ai@corp.example", **options}}


@pytest.fixture
async def smtp():
    servers = []

    async def start(ssl=None, **options):
        boxes = Mailboxes()
        options |= {"hostname": "mail.corp.example", "authenticator": boxes.authenticate}
        server = await asyncio.get_running_loop().create_server(
            lambda: SMTP(boxes, **options), "127.0.0.1", 0, ssl=ssl
        )
        servers.append(server)
        boxes.port = server.sockets[0].getsockname()[1]
        return boxes

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def login(monkeypatch):
    monkeypatch.setenv("SMTP_PASSWORD", "right")
    return {"username": "gateway", "password_secret": "SMTP_PASSWORD"}


async def test_an_asker_gets_a_reference_and_a_link_in_their_language(post, smtp):
    boxes = await smtp()
    office = post(boxes.settings(reviewers=["hr@corp.example"]))
    with office.db.write() as conn:
        office.outbox.notify_asker(
            conn, "acme", "anna@corp.example", "K7Q2", LINK, (), language="ru"
        )
    await office.deliver()

    [(recipients, letter)] = boxes.letters
    assert recipients == ["anna@corp.example"]
    assert letter["Subject"] == "Ответ на ваш вопрос K7Q2 готов"
    assert letter.get_content().split() == ["Ответ", "на", "ваш", "вопрос", "K7Q2", "готов:", LINK]
    assert letter["Message-ID"] == f"<{office.rows()[0].id}@corp.example>"
    assert "k" * 90 not in repr(office.rows())


async def test_each_reviewer_gets_one_letter_and_no_text_adds_a_recipient(post, smtp):
    boxes = await smtp()
    office = post(boxes.settings(reviewers=["hr@corp.example"]))
    forged = ["a@corp.example\r\nBcc: b@corp.example", "a@corp.example, b@corp.example", ""]
    forged.append("=?utf-8?q?b=40corp.example=2C_a?=@corp.example")
    office.notify(
        "K7\r\nBcc: b@corp.example", emails=["hr@corp.example", "o@corp.example", *forged]
    )
    await office.deliver()

    assert [to for to, _ in boxes.letters] == [["hr@corp.example"], ["o@corp.example"]]
    assert not any(letter["Bcc"] for _, letter in boxes.letters)


async def test_a_rooms_name_that_looks_encoded_adds_no_header(post, smtp):
    boxes = await smtp()
    office, room = post(boxes.settings()), "=?utf-8?q?Plans=0D=0AReply-To:_b@corp.example?="
    with office.db.write() as conn:
        office.outbox.notify_host(conn, "acme", "anna@corp.example", room, LINK, ())
    await office.deliver()

    [(_, letter)] = boxes.letters
    assert (letter["Reply-To"], letter.get_content().split()[-2:]) == (None, [f"{room}:", LINK])


async def test_only_a_mailbox_that_does_not_exist_is_given_up(post, smtp, clock):
    boxes = await smtp()
    boxes.refusals = {
        "gone@corp.example": "550 5.1.1 <gone@corp.example> is unknown",
        "busy@corp.example": "451 4.2.0 try later",
        "far@corp.example": "550 5.7.1 relaying denied",
    }
    office = post(boxes.settings())
    office.notify(emails=list(boxes.refusals))
    for _ in range(3):
        await office.deliver()
        clock.advance(10)

    assert sorted(to for [to], _ in boxes.letters) == ["busy@corp.example", "far@corp.example"]
    [left] = office.backlog()
    assert (left.waiting, left.failed, left.error) == (0, 1, "SMTP 550 for the recipient")


@pytest.mark.parametrize("security", ["starttls", "tls"])
async def test_the_password_goes_only_to_a_server_with_a_trusted_certificate(
    post, smtp, company_tls, login, clock, security
):
    context, ca_file = company_tls
    options = {"tls_context": context} if security == "starttls" else {"ssl": context}
    boxes = await smtp(auth_require_tls=False, **options)
    distrustful = post(boxes.settings(security, **login))
    distrustful.notify(emails=["hr@corp.example"])
    await distrustful.deliver()
    assert boxes.logins == []
    assert "outbound.ca_file" in distrustful.backlog()[0].error

    clock.advance(2)
    assert await post(boxes.settings(security, **login), ca_file=ca_file).deliver() == 1
    assert boxes.logins == [(b"gateway", b"right")]


async def test_a_server_that_offers_no_encryption_gets_nothing(post, smtp, login):
    boxes = await smtp(auth_require_tls=False)
    office = post(boxes.settings("starttls", **login))
    office.notify(emails=["hr@corp.example"])
    await office.deliver()
    assert (boxes.letters, boxes.logins) == ([], [])
    assert "STARTTLS" in office.backlog()[0].error

    with pytest.raises(ValidationError, match="a login needs security"):
        post(boxes.settings("none", **login))


async def test_a_wrong_password_is_not_tried_again_at_once(
    post, smtp, company_tls, login, clock, monkeypatch
):
    monkeypatch.setenv("SMTP_PASSWORD", "wrong")
    boxes = await smtp(tls_context=company_tls[0])
    office = post(boxes.settings("starttls", **login), ca_file=company_tls[1])
    office.notify(emails=["a@corp.example", "b@corp.example"])
    await office.deliver()
    tried = len(boxes.logins)
    clock.advance(200)
    await office.deliver()

    assert len(boxes.logins) == tried > 0
    assert office.backlog()[0].error == "the SMTP login was refused"


@pytest.fixture
async def exchange(post, smtp, listen, company_tls, monkeypatch):
    """An outbox, the mailboxes of a server that wants a login, and the issuer of its tokens."""
    monkeypatch.setenv("SMTP_OAUTH_SECRET", "the secret")
    context, ca_file = company_tls
    boxes, issuer = await smtp(tls_context=context, auth_required=True), listen(context)
    boxes.takes_passwords = False
    oauth = {"token_url": f"{issuer.url}/token", "client_id": "gateway"}
    return post(boxes.settings("starttls", oauth=oauth), ca_file=ca_file), boxes, issuer


def token(name):
    return Answer({"token_type": "Bearer", "expires_in": 3599, "access_token": name})


async def test_one_oauth_token_serves_until_it_expires_or_is_refused(exchange, clock):
    office, boxes, issuer = exchange
    issuer.script, boxes.valid_tokens = [*map(token, ("first", "early", "good"))], ["first"]
    office.notify(emails=["a@corp.example", "b@corp.example"])
    assert (await office.deliver(), len(issuer.requests)) == (2, 1)
    assert dict(parse_qsl(issuer.requests[0].body.decode())) == {
        "grant_type": "client_credentials",
        "client_id": "gateway",
        "client_secret": "the secret",
        "scope": "https://outlook.office365.com/.default",
    }

    clock.advance(3550)
    boxes.valid_tokens = ["first", "good"]
    office.notify(emails=["a@corp.example"])
    assert (await office.deliver(), office.backlog()[0].error) == (0, "the SMTP login was refused")
    clock.advance(301)
    assert await office.deliver() == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Answer({"error": "invalid_client"}, 401), "HTTP 401: check client_id and its secret"),
        (Answer(b"<html>Sign in</html>"), "check token_url"),
        (token("two\r\nlines"), "check token_url"),
        (lambda request: None, "RemoteProtocolError"),
    ],
)
async def test_without_an_oauth_token_the_letter_waits_with_the_cause(exchange, answer, cause):
    office, _, issuer = exchange
    issuer.script = [answer]
    office.notify(emails=["a@corp.example"])
    await office.deliver()
    assert (office.backlog()[0].waiting, cause in office.backlog()[0].error) == (1, True)


async def test_a_server_that_takes_no_passwords_points_to_oauth(exchange, post, company_tls, login):
    _, boxes, _ = exchange
    office = post(boxes.settings("starttls", **login), ca_file=company_tls[1])
    office.notify(emails=["a@corp.example"])
    await office.deliver()
    assert "email.oauth" in office.backlog()[0].error


@pytest.mark.parametrize(
    ("security", "scheme", "problem"),
    [("none", "https", "needs security"), ("tls", "http", "https")],
)
def test_no_oauth_secret_or_token_travels_unencrypted(post, security, scheme, problem):
    oauth = {"token_url": f"{scheme}://127.0.0.1/token", "client_id": "gateway"}
    server = {"host": "127.0.0.1", "sender": "ai@corp.example", "security": security}
    with pytest.raises(ValidationError, match=problem):
        post({"email": server | {"oauth": oauth}})
