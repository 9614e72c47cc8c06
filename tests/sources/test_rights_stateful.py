"""Any order of changes to real files, settings and the index, under a running server.

The model knows one thing: which pages the gateway has been told are for HR only. No word of those
may then reach Boris, who asks, or Lev, who reviews.
"""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from gateway.accounts.reviewers import Role
from gateway.indexing import schedule, sync_all
from rag_index import formats
from rag_index.formats.isolation import Reader
from tests.sources.company import FOLDER, Company, account, ask
from tests.support.clock import FakeClock
from tests.support.gateway import SECRET, running

PAGES = {
    "ZEBRA77": ("What is the door code of the office?", "The door code of the office is ZEBRA77."),
    "OTTER12": ("What is the guest Wi-Fi password?", "The guest Wi-Fi password is OTTER12."),
}
FULL = FOLDER | {"review": "full"}
words = st.sampled_from(list(PAGES))


class Changes(RuleBasedStateMachine):
    def __init__(self, company, encoders, seen):
        super().__init__()
        self.company, self.encoders, self.seen = company, encoders, seen
        self.runner, self.stack = asyncio.Runner(), AsyncExitStack()
        self.run = self.runner.run
        self.paths = {
            word: f"{place}/{word[0]}.md"
            for word, place in zip(PAGES, ("pay", "open"), strict=True)
        }
        self.for_hr = dict.fromkeys(PAGES, False)
        self.is_narrowed = self.narrowing_is_in_force = False
        self.closed, self.listed, self.index_is_lost = set(), {}, False
        for word in PAGES:
            self.save(word)
        company.write("pay/other.md", "Salaries are paid twice a month.")
        company.configure(FULL)
        self.index()
        self.restart()
        self.lev = {"authorization": account(self.site, "lev", Role.APPROVER, user_id="boris")}
        self.leave_traces()

    def leave_traces(self):
        """For each page: a waiting item, a decided one, a verified answer and Lev's edit of it."""
        http = self.site.http
        for question, text in PAGES.values():
            self.run(ask(self.site, "vera", f"{question} Urgent"))
            path = f"/api/v1/approvals/{self.run(ask(self.site, 'anna', question)).approval_id}"
            self.run(http.post(f"{path}/approve", json={"reusable": True}, headers=self.lev))
            answers = self.run(http.get("/api/v1/answers", headers=self.lev)).json()["items"]
            (own,) = (each["id"] for each in answers if each["content"] == text)
            edit = {"content": f"Checked: {text}"}
            self.run(
                http.put(f"/api/v1/answers/{own}", json=edit, headers=self.lev)
            ).raise_for_status()

    def teardown(self):
        self.run(self.stack.aclose())
        self.runner.close()
        self.company.close()

    def save(self, word):
        front = "---\naudience: group:hr\n---\n" * self.for_hr[word]
        self.company.write(self.paths[word], f"{front}# Facts\n\n{PAGES[word][1]}")

    def is_restricted(self, word, path):
        return self.narrowing_is_in_force and path.startswith("pay/")

    def was_synced(self):
        self.index_is_lost = False
        self.listed = {w: p for w, p in self.paths.items() if (self.company.docs / p).exists()}
        for word, path in self.listed.items():
            self.closed.discard(word)
            if self.for_hr[word] or self.is_restricted(word, path):
                self.closed.add(word)

    @rule(word=words, for_hr=st.booleans(), then_index=st.booleans())
    def narrow_or_widen_the_page(self, word, for_hr, then_index):
        self.for_hr[word] = for_hr
        self.save(word)
        if then_index:
            self.index()

    @rule(word=words, place=st.sampled_from([None, "pay", "open", "new"]))
    def rename_or_delete(self, word, place):
        (self.company.docs / self.paths[word]).unlink(missing_ok=True)
        if place:
            self.paths[word] = f"{place}/{word[0]}.md"
            self.save(word)
        self.let_the_server_sync()

    @rule(then=st.sampled_from(["index", "restart", "let_the_server_sync"]))
    def edit_the_settings(self, then):
        self.is_narrowed = not self.is_narrowed
        self.company.configure(FULL | {"narrow": {"pay": ["group:hr"]} if self.is_narrowed else {}})
        getattr(self, then)()

    @rule()
    def lose_the_index(self):
        self.company.lose_index()
        self.index_is_lost = True

    @rule()
    def index(self):
        self.company.sync()
        self.narrowing_is_in_force = self.is_narrowed
        self.was_synced()

    @rule()
    def let_the_server_sync(self):
        self.company.clock.advance(3600)
        self.run(self.site.run_job("sync"))
        self.was_synced()

    @rule()
    def restart(self):
        self.run(self.stack.aclose())
        server = running(self.company.settings, self.encoders, clock=self.company.clock)
        self.site = self.run(self.stack.enter_async_context(server))
        self.narrowing_is_in_force = self.is_narrowed
        self.closed |= {w for w, path in self.listed.items() if self.is_restricted(w, path)}

    @invariant()
    def nobody_outside_hr_reads_a_closed_page(self):
        paths = ("approvals", "answers", "answers?served=false", "audit")
        replies = [self.run(self.site.http.get(f"/api/v1/{p}", headers=self.lev)) for p in paths]
        reviewed = "".join(reply.raise_for_status().text for reply in replies)
        for word, (question, _) in PAGES.items():
            asked = self.run(ask(self.site, "boris", question))
            if word in self.closed:
                assert word not in reviewed + asked.body.decode()
                gone = "lost" if self.index_is_lost else "there" if word in self.listed else "gone"
                self.seen[f"closed and {gone}"] += 1
            else:
                self.seen["reviewed"] += word in reviewed
                self.seen["answered"] += word in asked.body.decode()
                assert word not in self.listed or asked.outcome != "not_found"


def test_what_was_closed_stays_closed_to_askers_and_reviewers(
    tmp_path_factory, encoders, monkeypatch
):
    monkeypatch.setenv("AGIL_AI_AGENT_HMAC_SECRET", SECRET)
    # Files are read and syncs are run in this process, or each step would take seconds.
    monkeypatch.setattr(Reader, "read", lambda _, suffix, data: formats.read(suffix, data))
    seen, companies = Counter(), []

    async def carry_out(order):
        company = companies[-1]
        sync_all(
            order.settings, company.index, company.db, clock=company.clock, holder=order.holder
        )
        return 0

    def machine():
        companies.append(Company(tmp_path_factory.mktemp("company"), encoders, FakeClock()))
        return Changes(companies[-1], encoders, seen)

    monkeypatch.setattr(schedule, "_carry_out", carry_out)
    run_state_machine_as_test(
        seed(5)(machine),
        settings=settings(
            max_examples=12,
            stateful_step_count=20,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    # The runs prove little unless they reached every state of a page.
    assert len(+seen) == 5, seen
