"""The tokens that a model writes, against the same result written as an `AiAgentResponse`.

    python -m benchmarks.analysis.tokens [--tokenizer NAME]

A scripted server stands in for a model that is always right: it points at the labelled lines,
finds two violations, and writes as long a summary as the prompt allows. What is counted is the
length of replies, which does not depend on who wrote them.
"""

import argparse
import asyncio
import json
import re

from tokenizers import Tokenizer

from benchmarks.analysis import corpora
from benchmarks.analysis.corpora import Meeting
from benchmarks.analysis.harness import route
from gateway.contract import AnalysisResponse, Policy, encode
from rag_index.encoders.base import DEFAULT_EMBEDDER
from tests.support.fake_llm import FakeLlm

POLICY = Policy(policy_text="Do not discuss prices.")


def perfect_reply(meeting: Meeting, call: dict) -> str:
    system, transcript = (turn["content"] for turn in call["messages"])
    if "violations" in system:
        found = [{"line": line, "rule": 1, "confidence": 90} for line in (5, 12)]
        return json.dumps({"violations": found})
    by_text = {said.text: said for said in meeting.said}
    numbered = re.findall(r"^(\d+)\. [^:]+: (.+)$", transcript, re.MULTILINE)
    lines = {int(number): by_text[text] for number, text in numbered if text in by_text}

    def having(kind: str) -> list[int]:
        return [number for number, said in lines.items() if kind in said.kinds]

    notes = {
        "summary": " ".join(said.text for said in meeting.said if said.kinds)[:300],
        "actions": [{"line": n, "owner": lines[n].owner or ""} for n in having("action_item")],
        "decisions": having("decision"),
        "risks": having("risk"),
    }
    return json.dumps(notes, ensure_ascii=False)


def models_share(reply: AnalysisResponse) -> AnalysisResponse:
    """Without what the code adds by itself, and with the summary only once."""
    pointed = [e for e in reply.notes.excerpts if e.kind not in ("key_point", "question")]
    notes = reply.notes.model_copy(update={"excerpts": pointed, "topics": None, "sentiment": None})
    return reply.model_copy(update={"summary": None, "notes": notes})


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokenizer", default=DEFAULT_EMBEDDER, help="a Hugging Face model")
    tokenizer = Tokenizer.from_pretrained(parser.parse_args().tokenizer)
    tokenizer.no_truncation()
    print("| Meeting | The model writes | As a response | Ratio |\n|---|--:|--:|--:|")
    for meeting in corpora.business("report"):
        written: list[str] = []

        def answer(call: dict, meeting: Meeting = meeting, written: list[str] = written) -> str:
            written.append(perfect_reply(meeting, call))
            return written[-1]

        with FakeLlm(answer) as fake:
            async with route(fake.settings(), seconds=60) as send:
                [request] = meeting.requests()
                reply = await send(request.model_copy(update={"policy": POLICY}))
        assert reply.model == "fake"
        ours = sum(len(tokenizer.encode(text).ids) for text in written)
        full = len(tokenizer.encode(encode(models_share(reply)).decode()).ids)
        title = f"{meeting.lang}, {len(meeting.said)} segments"
        print(f"| {title} | {ours} | {full} | {ours / full:.2f} |")


if __name__ == "__main__":
    asyncio.run(main())
