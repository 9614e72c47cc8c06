"""The quality of a meeting's final notes.

    python -m benchmarks.analysis.notes [--ami FOLDER | --development] [--errors]
    python -m benchmarks.analysis.notes --model NAME [--url URL]

Meetings go through the route in batches of 40, and what is stored after the last is scored.
"""

import argparse
import asyncio
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from benchmarks.analysis import corpora
from benchmarks.analysis.corpora import Meeting
from benchmarks.analysis.harness import Tally, route
from benchmarks.analysis.scoring import Scores
from gateway.analysis.notes.running import RunningNotes
from gateway.analysis.notes.threads import SEAM
from gateway.analysis.personal import MASK
from gateway.config.llm import LlmSettings

_PATIENCE = 900
"""Seconds for a batch. In use, what a slow model has not finished joins the notes later."""


async def final_notes(
    meetings: Sequence[Meeting], llm: LlmSettings | None = None, *, is_embedded: bool = True
) -> AsyncIterator[tuple[Meeting, RunningNotes]]:
    async with route(llm, _PATIENCE, is_embedded=is_embedded) as send:
        for meeting in meetings:
            for request in meeting.requests():
                await send(request)
            running = send.stored(meeting.id)
            speech = "\n".join(said.text for said in meeting.said)
            for note in running.shown():
                for quoted in note.text.split(SEAM) if note.voices else [note.quote or note.text]:
                    assert all(part in speech for part in quoted.split(MASK)), quoted
            yield meeting, running


def row(title: str, tally: Tally) -> str:
    figures = " | ".join(f"{value:.2f}" for value in (tally.precision, tally.recall, tally.f1))
    return f"| {title} | {tally.expected} | {tally.found} | {figures} |"


def report(title: str, scores: Scores) -> None:
    counts, tasks = scores.counts, scores.kinds["action_item"].right
    print(f"\n| {title} | Labelled | Listed | Precision | Recall | F1 |\n|---|--:|--:|--:|--:|--:|")
    print(row("tasks and decisions", scores.together))
    print(*(row(kind, tally) for kind, tally in sorted(scores.kinds.items())), sep="\n")
    if "all overturned decision" in counts:
        print(f"Of {tasks} tasks found, {tasks - counts['owner']} have the right owner,", end=" ")
        print(f"and {tasks - counts['due']} the right due date.")
        for kind in ("decision", "action_item"):
            left, labelled = counts[f"overturned {kind}"], counts[f"all overturned {kind}"]
            print(f"Of {labelled} overturned of kind {kind}, {left} are still listed.")


async def without_a_model(options: argparse.Namespace, meetings: Sequence[Meeting]) -> None:
    runs = {lang: [each for each in meetings if each.lang == lang] for lang in ("ru", "en")}
    for title, chosen in {"All": meetings, **runs, "No encoder": meetings}.items():
        scores = Scores()
        async for meeting, running in final_notes(chosen, is_embedded=title != "No encoder"):
            scores.add_items(meeting, running.shown())
        report(title, scores)
        if options.errors and title == "All":
            print(*sorted(scores.errors), sep="\n")
    if options.ami:
        scores = Scores()
        async for meeting, running in final_notes(corpora.ami(options.ami, "test")):
            scores.add_segments(meeting, running.shown())
        report("AMI test, by segment", scores)


async def with_a_model(llm: LlmSettings, meetings: Sequence[Meeting]) -> None:
    """It can take hours, so the figures so far are printed after each meeting."""
    scores, alone, worded, done = Scores(), Scores(), 0, 0
    async for meeting, running in final_notes(meetings, llm):
        scores.add_items(meeting, running.shown())
        async for _, quoted in final_notes([meeting]):
            alone.add_items(meeting, quoted.shown())
        items = [note for note in running.shown() if note.quote]
        worded, done = worded + sum(not note.voices for note in items), done + 1
        print(*(f"{note.kind}: {note.text}" for note in items), sep="\n")
        print(*(f"summary: {paragraph.text}" for paragraph in running.paragraphs), sep="\n")
        report(f"{done} meetings, no model", alone)
        report(f"{done} meetings, {llm.model}", scores)
        print(f"{worded} items are in the model's words.\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ami", type=Path, help="the folder with AMI's meetings.jsonl")
    parser.add_argument("--development", action="store_true", help="not the reported meetings")
    parser.add_argument("--errors", action="store_true", help="print each one")
    parser.add_argument("--model", help="an Ollama model")
    parser.add_argument("--url", default="http://127.0.0.1:11434")
    options = parser.parse_args()
    meetings = corpora.written(corpora.DEVELOPMENT if options.development else corpora.REPORT)
    if options.model:
        llm = LlmSettings(model=options.model, url=options.url, retries=0)
        asyncio.run(with_a_model(llm.model_copy(update={"timeout": _PATIENCE}), meetings))
    else:
        asyncio.run(without_a_model(options, meetings))


if __name__ == "__main__":
    main()
