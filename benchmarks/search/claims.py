"""The check of generated answers: `python -m benchmarks.search.claims DATA`.

Each row of `claims.tsv` points at a sentence of a wiki, and retells it once faithfully and once
with one fault.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.search.quality import table
from benchmarks.search.sets import labelled, wiki_pages
from gateway.knowledge.grounding import Claim, flaw
from gateway.knowledge.writing import plain
from rag_index.documents import Document
from rag_index.encoders import load
from rag_index.passages import cut
from rag_index.text import language, sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    rows = labelled("claims.tsv")
    wikis = {row["wiki"] for row in rows}
    pages = {(wiki, page.path): page for wiki in wikis for page in wiki_pages(data, wiki)}
    embedder = load().embedder

    faithful, wrong = defaultdict(list), defaultdict(list)
    for row in rows:
        source, topic = _cited(pages[row["wiki"], row["path"]], row["source"])
        translated = language(row["faithful"]) != language(source)
        good, bad = (
            not any(
                flaw(Claim(sentence, [source], topic), row["question"], embedder)
                for sentence in sentences(plain(row[column]))
            )
            for column in ("faithful", "unfaithful")
        )
        faithful["Translated" if translated else "In one language"].append(good)
        for kind in (row["fault"], "all"):
            wrong[kind].append((bad, good))
    table("Faithful answers | Pass", ((kind, _count(each)) for kind, each in faithful.items()))
    table(
        "Fault | Pass | Pass, where the faithful twin does",
        (
            (kind, _count([bad for bad, _ in each]), _count([bad for bad, good in each if good]))
            for kind, each in sorted(wrong.items())
        ),
    )


def _count(passed: list[bool]) -> str:
    return f"{sum(passed)} of {len(passed)}"


def _cited(page: Document, phrase: str) -> tuple[str, str]:
    """The sentence that holds the phrase, and its title and headings."""
    return next(
        (sentence, passage.topic(page.title))
        for passage in cut(page)
        for sentence in sentences(passage.text)
        if phrase in sentence
    )


if __name__ == "__main__":
    main()
