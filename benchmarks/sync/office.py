"""Whether known phrases of other parsers' test files can be found after a sync.

python -m benchmarks.sync.office DATA
python -m benchmarks.sync.office DATA --cases field-files
"""

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gateway.config import Settings
from gateway.databases import open_database, open_index
from gateway.drafts import Asker
from gateway.indexing import sync_all
from gateway.scoped_index import ScopedIndex
from rag_index.access import EVERYONE, user
from rag_index.formats.content import tidy
from rag_index.sync_report import SyncReport


@contextmanager
def _synced(source: dict[str, object], scratch: str) -> Iterator[tuple[ScopedIndex, SyncReport]]:
    tenants = {"acme": {"sources": [source]}}
    settings = Settings.model_validate({"data_dir": scratch, "tenants": tenants})
    with closing(open_database(settings)) as db, closing(open_index(settings)) as index:
        [report] = sync_all(settings, index, db)
        yield ScopedIndex(settings, index), report


def measure(folder: Path, scratch: str) -> bool:
    lines = (folder / "expected.jsonl").read_text().splitlines()
    files = {file["file"].removeprefix("files/"): file for file in map(json.loads, lines)}
    # Several files hold the same text, which a search gives once. So each has a reader of its own.
    narrow = {path: [user(path)] for path in files}
    source = {"namespace": "files", "path": folder / "files", "audience": [EVERYONE]}
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with _synced(source | {"narrow": narrow}, scratch) as (index, report):
        encrypted = {p.path for p in report.problems if p.cause.startswith("encrypted")}
        for path, file in files.items():
            reader = Asker(principals=frozenset({EVERYONE, user(path)}))
            row = counts[file["format"] + (", scanned" if file.get("needs_ocr") else "")]
            row["Files"] += 1
            for phrase in file["must_contain"]:
                hits = index.search("acme", reader, phrase).hits
                texts = (" ".join((hit.document.title, *hit.headings, hit.text)) for hit in hits)
                if any(tidy(phrase) in tidy(text) for text in texts):
                    row["Phrases found"] += 1
                elif path in encrypted:
                    row["In a file named as encrypted"] += 1
                else:
                    row["Missed"] += 1
                    print(f"missed in {path}: {phrase}", file=sys.stderr)
    columns = ("Files", "Phrases found", "In a file named as encrypted", "Missed")
    total = sum(counts.values(), Counter[str]())
    print("| Format | " + " | ".join(columns) + " |\n" + "|---" * 5 + "|")
    for name, row in (*sorted(counts.items()), ("All", total)):
        print(f"| {name} | " + " | ".join(str(row[column]) for column in columns) + " |")
    return not total["Missed"]


def check_cases(folder: Path, scratch: str) -> bool:
    """Each folder has a `case.json`: a question, and what its first hit must say or omit."""
    cases = {file.parent.name: json.loads(file.read_text()) for file in folder.glob("*/case.json")}
    source = {"namespace": "files", "path": folder, "audience": [EVERYONE]}
    others = [path.name for path in folder.iterdir() if path.name not in cases]
    rules = {"narrow": {name: [user(name)] for name in cases}, "exclude": others}
    passed = 0
    with _synced(source | rules, scratch) as (index, _):
        for name, case in sorted(cases.items()):
            reader = Asker(principals=frozenset({EVERYONE, user(name)}))
            hits = index.search("acme", reader, case["question"]).hits
            text = hits[0].text if hits else ""
            lacks = [part for part in case["must_contain"] if part not in text]
            holds = [part for part in case["must_not_contain"] if part in text]
            if lacks or holds:
                print(f"{name}: lacks {lacks}, holds {holds}: {text[:300]!r}", file=sys.stderr)
            else:
                passed += 1
    print(f"{passed} of {len(cases)} cases pass")
    return passed == len(cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds office-docs")
    parser.add_argument("--cases", help="check the cases in this folder of DATA instead")
    arguments = parser.parse_args()
    folder = arguments.data.absolute() / (arguments.cases or "office-docs")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not (check_cases if arguments.cases else measure)(folder, scratch))


if __name__ == "__main__":
    main()
