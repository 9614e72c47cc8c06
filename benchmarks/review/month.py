"""The reviewers' daily load in a simulated month, under each review setting.

python -m benchmarks.review.month [--runs N]
"""

import argparse
import random
import uuid
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.review.company import FACTS, PAGES, PEOPLE, Ask, Company, indexed
from gateway import starter
from gateway.drafts import Outcome, ReviewMode
from gateway.review.approvals.decisions import Choice, Decision
from gateway.runtime import DAY
from rag_index import Index

WEEKS, WORKDAYS, ASKS_A_DAY = 4, 5, 40

FIRST_SEED = 100
"""`init`'s rules were chosen on the seeds 0 to 4, with one company of middling size."""

SENSITIVE = ("hr", "legal")
SENSITIVE_SHARE = 0.25
UNSURE = 0.2
TRIGGERED = 0.03
SECOND_SOURCE = 0.1
"""The share of drafts whose writer also saw a page picked from the whole wiki."""
VERDICTS = {True: (0.9, 0.07, 0.03), False: (0.4, 0.3, 0.3)}
"""How often a confident and an unsure draft is approved, edited and rejected."""


@dataclass(frozen=True)
class Setting:
    name: str
    modes: Mapping[str, ReviewMode]
    rules: Mapping[str, Any]


SUGGESTED = {namespace: starter.suggested_review(Path(namespace)) for namespace in PAGES}
INIT = Setting("**As `init` suggests**", SUGGESTED, starter.SUGGESTED_RULES)
SETTINGS = [
    *(
        Setting(f'{name}, `first_interaction = "{scope}"`', modes, {"first_interaction": scope})
        for name, modes in (
            ("All `full`", dict.fromkeys(PAGES, "full")),
            ("HR and legal `full`", SUGGESTED),
        )
        for scope in ("intent", "namespace", "off")
    ),
    INIT,
    Setting("All `risk`", dict.fromkeys(PAGES, "risk"), {}),
]


def zipf(count: int) -> list[float]:
    return [1 / rank for rank in range(1, count + 1)]


def questions(seed: int, sensitive_share: float) -> Iterator[Ask]:
    """No two have the same wording, so asking again and verified answers save nothing."""
    chance = random.Random(seed)
    activity = [chance.lognormvariate(0, 1) for _ in PEOPLE]
    # Each seed is another company, with from a third to all of each namespace's pages.
    pages = {ns: chance.randint(most // 3, most) for ns, most in PAGES.items()}
    every_page = [(ns, page) for ns, count in pages.items() for page in range(count)]
    while True:
        sensitive = chance.random() < sensitive_share
        areas = [ns for ns in PAGES if (ns in SENSITIVE) == sensitive]
        (namespace,) = chance.choices(areas, [pages[ns] for ns in areas])
        (page,) = chance.choices(range(pages[namespace]), zipf(pages[namespace]))
        second = [chance.choice(every_page)] * (chance.random() < SECOND_SOURCE)
        yield Ask(
            person=chance.choices(PEOPLE, activity)[0],
            text=f"Question {chance.getrandbits(64)}"
            + " of a complaint" * (chance.random() < TRIGGERED),
            pages=[(namespace, page), *second],
            fact=chance.choices(range(FACTS), zipf(FACTS))[0],
            confidence=0.4 if chance.random() < UNSURE else 0.9,
        )


def month(company: Company, seed: int, sensitive_share: float) -> Counter[tuple[int, str]]:
    """Counts by week. Reviewers decide each day's items that evening."""
    asks, chance = questions(seed, sensitive_share), random.Random(-seed - 1)
    counts: Counter[tuple[int, str]] = Counter()
    for week in range(WEEKS):
        for _ in range(WORKDAYS):
            held = []
            for _ in range(ASKS_A_DAY):
                ask = next(asks)
                verdict, confident = company.ask(ask), ask.confidence >= 0.7
                counts[week, "confident"] += confident
                counts[week, "sent"] += verdict.outcome is Outcome.ANSWERED
                counts[week, "held"] += verdict.outcome is Outcome.HELD
                held += [(verdict.approval_id, confident)] if verdict.approval_id else []
            for item, confident in held:
                choices = [
                    Decision(item, Choice.APPROVE),
                    Decision(item, Choice.APPROVE, edited="In the reviewer's words."),
                    Decision(item, Choice.REJECT),
                ]
                (decision,) = chance.choices(choices, VERDICTS[confident])
                company.review.decisions.decide(company.admin, decision)
            company.now += DAY
        company.now += (7 - WORKDAYS) * DAY
    return counts


def simulate(
    index: Index, folder: Path, setting: Setting, runs: int, sensitive_share: float
) -> list[Counter[tuple[int, str]]]:
    results = []
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        location = folder / f"{uuid.uuid4().hex}.db"
        company = Company(index, folder, location, setting.modes, setting.rules, seed)
        with closing(company.db):
            results.append(month(company, seed, sensitive_share))
    return results


def unaided(results: list[Counter[tuple[int, str]]]) -> str:
    """The share of the last week's confident answers that no person saw, with its range."""
    shares = [each[WEEKS - 1, "sent"] / each[WEEKS - 1, "confident"] for each in results]
    return f"{sum(shares) / len(shares):.0%} ({min(shares):.0%}–{max(shares):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="seeded months for each row")
    runs = parser.parse_args().runs
    with indexed() as (index, folder):
        weeks = " | ".join(f"Week {week + 1}" for week in range(WEEKS))
        print(f"| Held a day, of {ASKS_A_DAY} | {weeks} | Confident and unaided, week {WEEKS} |")
        print("|---" * (WEEKS + 2) + "|")
        for setting in SETTINGS:
            results = simulate(index, folder, setting, runs, SENSITIVE_SHARE)
            held = [sum(each[week, "held"] for each in results) for week in range(WEEKS)]
            loads = " | ".join(f"{count / runs / WORKDAYS:.0f}" for count in held)
            print(f"| {setting.name} | {loads} | {unaided(results)} |", flush=True)

        print(
            "\n| Questions to HR and legal | Confident and unaided, as `init` suggests |\n|---|---|"
        )
        for share in (0.1, 0.4):
            print(f"| {share:.0%} | {unaided(simulate(index, folder, INIT, runs, share))} |")


if __name__ == "__main__":
    main()
