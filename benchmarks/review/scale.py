"""Listing and deciding with 100,000 stored approvals, against 1,000.

python -m benchmarks.review.scale [--large N] [--postgres URL_OF_SMALL URL_OF_LARGE]
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from types import SimpleNamespace

import sqlalchemy as sa
from starlette.applications import Starlette
from starlette.testclient import TestClient

from benchmarks.review.company import PAGES, PEOPLE, TENANT, Ask, Company, indexed
from benchmarks.review.month import questions
from gateway.accounts.reviewers import Reviewer, Role
from gateway.random_names import random_name
from gateway.review.approvals.decisions import Choice, Decision
from gateway.storage.tables.review import approval_texts, approvals, audit, audit_texts
from gateway.web import api
from gateway.web.bodies import BodyReader

SMALL = 1000
OPEN = 200
ROUNDS = 30


def fill(company: Company, total: int) -> None:
    """`SMALL` items come through the real code. The rest are copies of the decided ones."""
    asks = questions(seed=0, sensitive_share=0.25)
    for number in range(SMALL - OPEN):
        item = company.ask(next(asks)).approval_id
        assert item
        choice = Choice.REJECT if number % 10 == 0 else Choice.APPROVE
        company.review.decisions.decide(company.admin, Decision(item, choice))

    with company.db.write() as conn:
        tables = approvals, approval_texts, audit, audit_texts
        originals = {table: conn.execute(table.select()).mappings().all() for table in tables}
        items, entries = len(originals[approvals]), len(originals[audit])
        for start in range(items, total - OPEN, items):
            wanted, later = min(items, total - OPEN - start), start // items * entries
            shifts = {
                approvals: {"seq": start},
                approval_texts: {"approval": start},
                audit: {"seq": later, "approval": start},
                audit_texts: {"entry": later, "approval": start},
            }
            for table, shift in shifts.items():
                item_key = "seq" if table is approvals else "approval"
                rows = [
                    {**row, **{column: row[column] + by for column, by in shift.items()}}
                    for row in originals[table]
                    if row[item_key] and row[item_key] <= wanted
                ]
                for row in rows if table is approvals else ():
                    row.update(id=random_name(), repeat_key=random_name())
                conn.execute(table.insert(), rows)
        if conn.dialect.name == "postgresql":
            for table in (approvals, audit):
                last = sa.select(sa.func.max(table.c.seq)).scalar_subquery()
                conn.execute(sa.select(sa.func.setval(f"{table.name}_seq_seq", last)))
            conn.exec_driver_sql("ANALYZE")  # As autovacuum would have, long before.

    for _ in range(OPEN):
        company.ask(next(asks))


def operations(company: Company, stack: ExitStack) -> dict[str, Callable[[], object]]:
    app = Starlette(routes=api.routes())
    app.state.gateway = SimpleNamespace(db=company.db, review=company.review, tokens=company.tokens)
    app.state.bodies = BodyReader(10)
    client = stack.enter_context(TestClient(app, base_url="http://gateway/api/v1"))
    accounts, issue = company.accounts, company.tokens.issue_token
    accounts.add(None, Reviewer("hr", TENANT, Role.APPROVER, "reviewer", namespaces=("hr",)))
    accounts.add(None, Reviewer("outsider", TENANT, Role.APPROVER))
    tokens = {name: issue(None, name) for name in ("admin", "hr", "outsider")}

    def call(method: str, path: str, by: str = "admin") -> dict[str, list[dict[str, str]]]:
        reply = client.request(method, path, headers={"authorization": f"Bearer {tokens[by]}"})
        return dict(reply.raise_for_status().json())

    def get(path: str, by: str = "admin") -> Callable[[], object]:
        return lambda: call("GET", path, by)

    with company.db.read() as conn:
        middle = conn.scalar(sa.select(sa.func.max(approvals.c.seq) // 2))
    waiting = [item["id"] for item in call("GET", "/approvals?status=open&limit=200")["items"]]
    numbers = itertools.count()

    def hold() -> object:
        number = next(numbers)
        return company.ask(Ask(PEOPLE[number], f"New {number}", [("hr", 0)], 0, 0.9))

    return {
        "List the pending": get("/approvals?status=pending"),
        "List the pending, as a reviewer of one namespace": get("/approvals?status=pending", "hr"),
        "List all, newest first": get("/approvals?order=newest"),
        "List all, from the middle": get(f"/approvals?cursor={middle}"),
        "List the rejected": get("/approvals?status=rejected"),
        "List by namespace": get("/approvals?namespaceId=legal&limit=20"),
        "List by a namespace that no item has": get("/approvals?namespaceId=finance"),
        "List by reason": get("/approvals?reason=trigger_word&limit=20"),
        "List by a reason that no item has": get("/approvals?reason=injection"),
        "List the pending by reason": get("/approvals?status=pending&reason=not_autonomous"),
        "List the approved by a reason that no item has": get(
            "/approvals?status=approved&reason=injection"
        ),
        "List the approved in a namespace that no item has": get(
            "/approvals?status=approved&namespaceId=finance"
        ),
        "List by reference": get(f"/approvals?reference={waiting[0][:8]}"),
        "List all, as a reviewer who may see none": get("/approvals", "outsider"),
        "Read an item": get(f"/approvals/{waiting[0]}"),
        "Approve": lambda: call("POST", f"/approvals/{waiting.pop()}/approve"),
        "Reject": lambda: call("POST", f"/approvals/{waiting.pop()}/reject"),
        "Hold a new question": hold,
        "Read the audit log, newest first": get("/audit?order=newest"),
    }


def milliseconds(operation: Callable[[], object]) -> float:
    started = time.perf_counter()
    operation()
    return (time.perf_counter() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=100_000)
    parser.add_argument("--postgres", nargs=2, metavar="URL", help="two empty databases")
    arguments = parser.parse_args()
    with indexed() as (index, folder), ExitStack() as stack:
        locations = arguments.postgres or [folder / "small.db", folder / "large.db"]
        sides = []
        for location, total in zip(locations, (SMALL, arguments.large), strict=True):
            # No intent earns autonomy, so every question is held.
            rules = {"threshold": 10**6}
            company = Company(index, folder, location, dict.fromkeys(PAGES, "full"), rules)
            stack.enter_context(closing(company.db))
            fill(company, total)
            sides.append(operations(company, stack))

        print(f"| Median of {ROUNDS} | {SMALL:,} stored | {arguments.large:,} stored | Ratio |")
        print("|---|---|---|---|")
        for name in sides[0]:
            rounds = [[milliseconds(side[name]) for side in sides] for _ in range(ROUNDS)]
            small, large = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} |", flush=True)


if __name__ == "__main__":
    main()
