"""The tokens that a model writes, against the same result written as an `AiAgentResponse`.

    python -m benchmarks.analysis.tokens [--tokenizer NAME]

A scripted server stands in for the model. It writes a line for each item of a first batch, two
sentences of summary and two violations. What is counted is the length of replies, which does not
depend on who wrote them.
"""

import argparse
import asyncio
import json
import re

from tokenizers import Tokenizer

from benchmarks.analysis import corpora
from benchmarks.analysis.harness import route
from gateway.contract import AnalysisResponse, Policy, encode
from rag_index.encoders.base import DEFAULT_EMBEDDER
from tests.support.fake_llm import FakeLlm

POLICY = Policy(policy_text="Do not discuss prices.")


def scripted_reply(call: dict) -> str:
    system, transcript = (turn["content"] for turn in call["messages"])
    if "violations" in system:
        found = [{"line": line, "rule": 1, "confidence": 90} for line in (5, 12)]
        return json.dumps({"violations": found})
    marked = re.findall(r"^(\d+)\. \(\w+\) [^:]+: (.+)$", transcript, re.MULTILINE)
    summary = [{"parts": [int(number)], "text": text} for number, text in marked[:2]]
    return json.dumps({"items": dict(marked), "summary": summary}, ensure_ascii=False)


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
    ours = full = 0
    for meeting in corpora.written(corpora.DEVELOPMENT):
        written: list[str] = []

        def answer(call: dict, written: list[str] = written) -> str:
            written.append(scripted_reply(call))
            return written[-1]

        with FakeLlm(answer) as fake:
            async with route(fake.settings(), seconds=60) as send:
                request = next(meeting.requests())
                reply = await send(request.model_copy(update={"policy": POLICY}))
        assert reply.model == "fake"
        ours += sum(len(tokenizer.encode(text).ids) for text in written)
        full += len(tokenizer.encode(encode(models_share(reply)).decode()).ids)
    print(f"The model writes {ours} tokens; the responses have {full}: {ours / full:.2f}.")


if __name__ == "__main__":
    asyncio.run(main())
