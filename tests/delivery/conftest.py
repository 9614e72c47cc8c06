import base64
import ssl
from contextlib import ExitStack

import pytest
import trustme

from gateway import origins
from gateway.config import Settings
from gateway.delivery import Outbox, backlog, couriers
from gateway.erasure import erase
from gateway.storage import Database
from gateway.storage.migrations import migrate
from gateway.storage.tables.outbox import outbox
from tests.support.loopback import Answer, serving


class Post:
    """One tenant's outbox with its couriers."""

    def __init__(self, db, clock, delivery, language="en", ca_file=None):
        tenant = {"delivery": delivery, "language": language}
        self.settings = Settings(
            tenants={"acme": tenant, "other": tenant}, outbound={"ca_file": ca_file}
        )
        self.db = db
        self.clock = clock
        self.outbox = Outbox(self.settings, clock)
        self.couriers = couriers(self.settings, db, clock)

    def publish(
        self, data=None, type="approval.created", tenant="acme", user=None, users=(), room=None
    ):
        about = [origins.person(tenant, each) for each in (user, *users) if each]
        about += [origins.room(tenant, room)] if room else []
        with self.db.write() as conn:
            return self.outbox.publish(conn, tenant, type, data or {}, about)

    def notify(self, reference="K7Q2", link="https://ai.corp.example/console/a/1", **options):
        with self.db.write() as conn:
            self.outbox.notify_reviewers(conn, "acme", "new", reference, link, **options)

    def erase(self, **whose):
        return erase(self.settings, self.db, self.clock, "acme", **whose)["messages"]

    async def deliver(self):
        return sum([await courier.deliver() for courier in self.couriers])

    def rows(self):
        with self.db.read() as conn:
            return conn.execute(outbox.select().order_by(outbox.c.seq)).all()

    def backlog(self):
        with self.db.read() as conn:
            return backlog(conn)


class Receiver:
    """Records requests, and answers from `script` until that runs out."""

    def __init__(self):
        self.requests = []
        self.script = []

    def __call__(self, request):
        self.requests.append(request)
        answer = self.script.pop(0) if self.script else Answer()
        return answer(request) if callable(answer) else answer

    @property
    def ids(self):
        return [request.headers["webhook-id"] for request in self.requests]

    def hook(self, **options):
        return {"url": self.url, "secrets": ["SIGNING"], **options}


@pytest.fixture(autouse=True)
def signing(monkeypatch):
    secret = "whsec_" + base64.b64encode(bytes(range(32))).decode()
    monkeypatch.setenv("SIGNING", secret)
    return secret


@pytest.fixture
def listen():
    with ExitStack() as servers:

        def start(tls=None):
            receiver = Receiver()
            receiver.url = servers.enter_context(serving(receiver, tls))
            return receiver

        yield start


@pytest.fixture
def receiver(listen):
    return listen()


@pytest.fixture
def post(tmp_path, clock):
    """On SQLite alone, for what does not depend on the engine."""
    db = Database(tmp_path / "state.db")
    migrate(db)
    yield lambda delivery, **options: Post(db, clock, delivery, **options)
    db.close()


@pytest.fixture
def shared_post(db, clock):
    """On each engine. Every call is one more replica."""
    return lambda delivery: Post(db, clock, delivery)


@pytest.fixture
def company_tls(tmp_path):
    """A server's context, and the file of the authority that vouches for it."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context, tmp_path / "ca.pem"
