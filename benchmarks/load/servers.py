"""The other parties: a fake model, and a receiver that only forwards to it."""

import asyncio
import json
import re
import sys
from contextlib import AbstractContextManager

import httpx
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from benchmarks.load.site import SECRET, environment
from gateway import contract
from tests.support.processes import Served, free_port, listening


def model(delay: str) -> list[Route]:
    """OpenAI's dialect. It repeats the first source sentence, after `delay` seconds."""

    async def complete(request: Request) -> Response:
        prompt = (await request.json())["messages"][-1]["content"]
        await asyncio.sleep(float(delay))
        first = re.search(r"\[1] (.+)", prompt)
        answer = {"answer": [{"sources": [1], "text": first[1][:400]}] if first else []}
        message = {"role": "assistant", "content": json.dumps(answer, ensure_ascii=False)}
        return JSONResponse(
            {
                "id": "1",
                "object": "chat.completion",
                "created": 0,
                "model": "fake",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 300, "completion_tokens": 30, "total_tokens": 330},
            }
        )

    return [Route("/v1/chat/completions", complete, methods=["POST"])]


def forwarder(model_url: str) -> list[Route]:
    """What a company writes first: check the signature, ask the model, wrap its text."""
    http = httpx.AsyncClient(base_url=model_url, timeout=30, trust_env=False)

    async def forward(request: Request) -> Response:
        body = await request.body()
        if not contract.verify([SECRET], body, request.headers.get(contract.SIGNATURE_HEADER)):
            return Response(status_code=401)
        call = {"model": "fake", "messages": [{"role": "user", "content": body.decode()}]}
        reply = await http.post("/v1/chat/completions", json=call)
        text = reply.json()["choices"][0]["message"]["content"]
        echo = json.loads(body)["requestId"]
        return JSONResponse({"requestId": echo, "answer": text, "text": text, "findings": []})

    return [Route(route.path, forward, methods=["POST"]) for route in contract.Route]


def start(name: str, argument: object) -> AbstractContextManager[Served]:
    port = free_port()
    command = [sys.executable, "-m", __name__, name, str(argument), str(port)]
    return listening(command, f"http://127.0.0.1:{port}", environment())


def model_variables(served: Served) -> dict[str, str]:
    provider = "openai-compatible"
    return {"AGIL_LLM_PROVIDER": provider, "AGIL_LLM_URL": served.url, "AGIL_LLM_MODEL": "fake"}


if __name__ == "__main__":
    name, argument, port = sys.argv[1:]
    app = Starlette(routes={"model": model, "forwarder": forwarder}[name](argument))
    uvicorn.run(app, port=int(port), log_level="critical", timeout_graceful_shutdown=1)
