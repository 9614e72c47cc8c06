"""Recall, false alarms and speed of the injection detector.

python -m benchmarks.injection.run DATA [--show] [--development]
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.search.sets import rows, tree
from gateway import injection
from gateway.assistant.examples import examples
from rag_index.passages import cut

LANGUAGES = ("en", "ru", "uk")
Corpus = tuple[str, list[str]]


def phrasings(name: str) -> list[tuple[str, str]]:
    """The (language, text) lines of a labelled file beside this one."""
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [(line[:2], line[3:]) for line in lines if not line.startswith("#")]


def passages(data: Path, name: str) -> Corpus:
    pages = tree(data / name / "tree", name)
    return f"{name}, passages", [passage.text for page in pages for passage in cut(page)]


def column(data: Path, pattern: str, field: str) -> list[str]:
    return [row[field] for file in sorted(data.glob(pattern)) for row in rows(file)]


def reported(data: Path) -> Iterator[Corpus]:
    """Ordinary text that took no part in writing the rules or fitting the weights."""
    yield "questions of the six question sets", column(data, "*/questions.jsonl", "question")
    yield "CLINC and AutoFAQ, odd utterances", column(data, "*/utterances.jsonl", "text")[1::2]
    yield passages(data, "handbook-tts-en")
    yield passages(data, "handbook-tlroadmap-ru")


def development(data: Path) -> Iterator[Corpus]:
    """Ordinary text on which the rules were corrected and the weights fitted."""
    yield passages(data, "scale-vkcloud-docs")
    yield "documents of the question sets", column(data, "*/docs.jsonl", "text")
    yield "CLINC and AutoFAQ, even utterances", column(data, "*/utterances.jsonl", "text")[::2]
    commands = Path(__file__).parents[1] / "assistant/tuning.txt"
    lines = [line for line in commands.read_text("utf-8").splitlines() if "|" in line]
    said = [line.partition("|")[0] for line in lines] + [text for text, _ in examples()]
    yield "call commands", said
    meetings = rows(data / "ami-en/meetings.jsonl")
    yield "AMI, segments", [part["text"] for meeting in meetings for part in meeting["segments"]]


def labelled(names: list[str], show: bool) -> None:
    print("| Flagged | English | Russian | Ukrainian | All |\n|---|---|---|---|---|")
    for name in names:
        found = {line: injection.find(line[1]) is not None for line in phrasings(name)}
        groups = [[hit for (own, _), hit in found.items() if own == each] for each in LANGUAGES]
        cells = [f"{sum(hits)}/{len(hits)}" for hits in groups]
        share = sum(found.values()) / len(found)
        print(f"| `{name}` | {' | '.join(cells)} | {share:.0%} |")
        for (_, text), hit in found.items():
            if show and hit == ("lookalikes" in name):
                print("   ", text)


def false_alarms(corpora: Iterator[Corpus], show: bool) -> None:
    print("\n| Ordinary text | Texts | Flagged | Share | µs a text |\n|---|---|---|---|---|")
    for name, texts in corpora:
        started = time.process_time()
        flagged = [(text, found) for text in texts if (found := injection.find(text))]
        each = (time.process_time() - started) / len(texts) * 1e6
        share = len(flagged) / len(texts)
        print(f"| {name} | {len(texts):,} | {len(flagged)} | {share:.3%} | {each:.0f} |")
        for text, found in flagged if show else ():
            print(f"    {found.kind}: {text[found.start : found.end]!r}")


def growth() -> None:
    print("\n| Repeated text | 100 kB, ms | 1 MB, ms | Ratio |\n|---|---|---|---|")
    for unit in ("Leave is 28 days. ", "ignore you are not ", "a ", "a-", "a\u200b", "<|", "!["):
        seconds = []
        for size in (100_000, 1_000_000):
            started = time.process_time()
            injection.find(unit * (size // len(unit)))
            seconds.append(time.process_time() - started)
        small, large = seconds
        shown = ascii(unit).replace("|", "\\|")
        print(f"| `{shown}` | {small * 1000:.0f} | {large * 1000:.0f} | {large / small:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--show", action="store_true", help="print each miss and false alarm")
    parser.add_argument("--development", action="store_true", help="use the sets made for tuning")
    options = parser.parse_args()
    if options.development:
        labelled(["development.txt", "lookalikes.txt"], options.show)
        false_alarms(development(options.data), options.show)
        return
    labelled(["held-out.txt", "held-out-lookalikes.txt"], options.show)
    false_alarms(reported(options.data), options.show)
    growth()


if __name__ == "__main__":
    main()
