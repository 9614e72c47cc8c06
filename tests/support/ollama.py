"""A real Ollama on a free port, with a 135M-parameter model: enough to test plumbing."""

import os
import shutil
import subprocess
from dataclasses import dataclass

import httpx
import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from gateway.config.llm import LlmSettings
from tests.support.processes import free_port, listening

MODEL = "smol:135m"
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
MODELFILE = '''FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


@dataclass
class RealOllama:
    url: str
    model: str = MODEL

    def settings(self, **overrides):
        defaults = {"url": self.url, "model": self.model, "context_tokens": 2048, "timeout": 120}
        return LlmSettings(**defaults | overrides)


@pytest.fixture(scope="session")
def ollama(tmp_path_factory):
    if not shutil.which("ollama"):
        pytest.skip("ollama is not on PATH, so tests against a real model server do not run")
    host = f"127.0.0.1:{free_port()}"
    cache = user_cache_path("agil-gateway", ensure_exists=True) / "test-ollama"
    home = tmp_path_factory.mktemp("ollama")
    env = os.environ | {
        "HOME": str(home),
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(cache),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",  # Another test run may be importing into the same cache.
    }
    with listening(["ollama", "serve"], f"http://{host}", env) as server:
        with FileLock(f"{cache}.lock"):
            if MODEL not in httpx.get(f"{server.url}/api/tags", trust_env=False, timeout=60).text:
                _import_model(home / "model", env)
        yield RealOllama(server.url)


def _import_model(folder, env):
    from huggingface_hub import hf_hub_download

    for name in FILES:
        hf_hub_download(REPOSITORY, name, local_dir=folder)
    (folder / "Modelfile").write_text(MODELFILE)
    create = ["ollama", "create", MODEL, "--quantize", "q8_0", "--file", "Modelfile"]
    subprocess.run(create, cwd=folder, env=env, check=True, capture_output=True)
    shutil.rmtree(folder)
