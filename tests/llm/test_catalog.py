import os
import subprocess
import sys

import pytest

from gateway.llm import LlmError
from gateway.llm.catalog import InstalledModel, installed_models, pick, pull
from tests.support.loopback import Answer, serving


def model(name, gigabytes, capability="completion", local=True):
    return InstalledModel(name, gigabytes * 10**9, frozenset({capability}), 8192, local)


def test_the_pick_is_a_bilingual_chat_model_of_modest_size():
    models = [model("phi:3b", 2), model("qwen3:235b", 140), model("qwen3-coder:8b", 6)]
    models += [model("qwen3:1.7b", 1), model("qwen3:8b", 5), model("gemma3:12b", 8)]
    assert pick(models).name == "qwen3:8b"


def test_embedders_and_cloud_models_are_never_picked():
    models = [model("qwen3-embedding", 1, "embedding"), model("qwen3:cloud", 0, local=False)]
    assert pick(models) is None


@pytest.mark.parametrize("answer", [Answer(b"<html>"), Answer([1]), Answer([1], 500), None])
def test_a_server_that_is_not_ollama_gives_our_error(answer):
    with serving(lambda _: answer) as url, pytest.raises(LlmError):
        installed_models(url)


def test_a_pull_reports_progress():
    steps = []
    stream = b'{"status":"pulling a","completed":1,"total":4}\n{"status":"success"}\n'
    with serving(lambda _: Answer(stream)) as url:
        pull(url, "m", lambda *step: steps.append(step))
    assert steps == [("pulling a", 1, 4), ("success", 0, 0)]


@pytest.mark.parametrize(
    ("stream", "words"),
    [(b'{"error":"no such model"}\n', "no such model"), (b'{"status":"pulling"}\n', "early")],
)
def test_a_failed_pull_says_why(stream, words):
    with serving(lambda _: Answer(stream)) as url, pytest.raises(LlmError, match=words):
        pull(url, "m", lambda *_: None)


def test_inherited_variables_neither_crash_nor_divert_nor_leak():
    proxied, seen = [], []
    with (
        serving(proxied.append) as proxy,
        serving(lambda request: seen.append(request.headers) or Answer({"models": []})) as url,
    ):
        env = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        env |= {"HTTP_PROXY": proxy, "ALL_PROXY": proxy.replace("http", "socks5")}
        env |= {"OLLAMA_API_KEY": "cloud-key"}
        script = f"from gateway.llm import catalog; catalog.installed_models({url!r})"
        subprocess.run([sys.executable, "-c", script], env=env, check=True)
    assert not proxied
    assert "cloud-key" not in str(seen[0])
