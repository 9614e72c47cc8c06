"""Whether known phrases of other parsers' test files can be found after a sync.

python -m benchmarks.sync.office DATA
"""

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from gateway.config import Settings
from gateway.databases import open_database, open_index
from gateway.drafts import Asker
from gateway.indexing import sync_all
from gateway.scoped_index import ScopedIndex
from rag_index.access import EVERYONE, user
from rag_index.formats.content import tidy


def measure(folder: Path, scratch: str) -> bool:
    lines = (folder / "expected.jsonl").read_text().splitlines()
    files = {file["file"].removeprefix("files/"): file for file in map(json.loads, lines)}
    # Several files hold the same text, which a search gives once. So each has a reader of its own.
    narrow = {path: [user(path)] for path in files}
    source = {"namespace": "files", "path": folder / "files", "audience": [EVERYONE]}
    tenants = {"acme": {"sources": [source | {"narrow": narrow}]}}
    settings = Settings.model_validate({"data_dir": scratch, "tenants": tenants})
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with closing(open_database(settings)) as db, closing(open_index(settings)) as index:
        [report] = sync_all(settings, index, db)
        encrypted = {p.path for p in report.problems if p.cause.startswith("encrypted")}
        library = ScopedIndex(settings, index)
        for path, file in files.items():
            reader = Asker(principals=frozenset({EVERYONE, user(path)}))
            row = counts[file["format"] + (", scanned" if file.get("needs_ocr") else "")]
            row["Files"] += 1
            for phrase in file["must_contain"]:
                hits = library.search("acme", reader, phrase).hits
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds office-docs")
    folder = parser.parse_args().data.absolute() / "office-docs"
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not measure(folder, scratch))


if __name__ == "__main__":
    main()
