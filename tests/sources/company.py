"""A company with a folder, an index and its people, synced as `index` does it."""

import tomlkit

from gateway import databases, indexing
from gateway.accounts.reviewers import Reviewer
from gateway.checker import samples
from gateway.config import load
from gateway.contract import Route
from gateway.indexing import sync_all
from gateway.people import People
from gateway.scoped_index import ScopedIndex

PEOPLE = "user_id,groups,email\nanna,hr,anna@corp.example\nboris,it,boris@corp.example\nvera,hr,\n"
FOLDER = {"namespace": "hr", "path": "docs", "audience": ["staff"], "review": "risk"}
PUSH = {"name": "crm", "namespace": "sales", "audience": ["staff"], "push": True, "review": "risk"}
QUESTION = "What is the door code of the office?"
DOOR = (
    "# Office\n\nThe office opens at nine.\n\n## Door\n\nThe door code of the office is ZEBRA77.\n"
)


def account(site, name, role, **fields):
    site.gateway.accounts.add(None, Reviewer(name, "acme", role, **fields))
    return f"Bearer {site.gateway.tokens.issue_token(None, name)}"


async def ask(site, user, question=QUESTION):
    return await site.send(
        Route.KNOWLEDGE, samples.knowledge("acme", user, question, user, locale="en")
    )


class Company:
    def __init__(self, root, encoders, clock):
        self.root, self.docs, self.config = root, root / "docs", root / "gateway.toml"
        self.clock = clock
        self.docs.mkdir()
        (root / "people.csv").write_text(PEOPLE)
        self.configure(FOLDER)
        self.db = databases.open_database(self.settings)
        self.index = databases.open_index(self.settings, encoders=encoders)

    def configure(self, *sources, **keys):
        tenant = {"trust_user_ids": True, "directory": "people.csv", "sources": list(sources)}
        self.config.write_text(tomlkit.dumps({"tenants": {"acme": tenant | keys}}))
        self.settings = load(self.config)

    def write(self, path, content):
        file = self.docs / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def sync_all(self, **options):
        return sync_all(self.settings, self.index, self.db, clock=self.clock, **options)

    def sync(self, **options):
        [report] = self.sync_all(**options)
        return report

    def sync_job(self, db=None):
        return indexing.jobs(self.settings, db or self.db, self.index, self.clock)[0]

    def lose_index(self):
        for file in self.settings.data_dir.glob("index.db*"):
            file.unlink()

    def documents(self):
        return {document.path: document for document in self.index.listing("acme")}

    def asker(self, user):
        return People(self.settings, self.db, self.clock).identify("acme", user)

    def readable(self, user):
        """The titles that this person may read."""
        reader = self.asker(user).principals
        return {d.title for d in self.index.listing("acme") if d.audience.admits(reader)}

    def hits(self, user, question):
        scoped_index = ScopedIndex(self.settings, self.index)
        return scoped_index.search("acme", self.asker(user), question, depth=1).hits

    def found(self, user, question):
        return " ".join(hit.text for hit in self.hits(user, question))

    def close(self):
        self.index.close()
        self.db.close()
