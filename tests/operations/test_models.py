import shutil

from click.testing import CliRunner

from gateway.cli import main
from rag_index.encoders import DEFAULT_EMBEDDER, DEFAULT_RERANKER, default_cache_dir, is_prepared
from tests.support.loopback import Answer, serving


def test_encoders_are_copied_and_a_missing_model_is_pulled(encoders, tmp_path, monkeypatch):
    pulled = []

    def ollama(request):
        if request.path == "/api/tags":
            return Answer({"models": []})
        pulled.append(request.json["model"])
        return Answer(b'{"status":"pulling 1a","completed":5,"total":9}\n{"status":"success"}\n')

    monkeypatch.chdir(tmp_path)
    # With the assistant's classifier already there, the test need not train it again.
    only_classifiers = shutil.ignore_patterns("*MiniLM*")
    shutil.copytree(default_cache_dir(), "carried", ignore=only_classifiers)
    with serving(ollama) as url:
        env = {
            "AGIL_LLM_URL": url,
            "AGIL_LLM_MODEL": "qwen3:4b",
            "TTY_COMPATIBLE": "1",
            "TERM": "xterm",
        }
        run = CliRunner().invoke(main, ["models", "--to", "carried"], env=env)
    assert (run.exit_code, pulled) == (0, ["qwen3:4b"])
    assert "pulling 1a, MB" in run.stderr
    assert is_prepared("embedder", DEFAULT_EMBEDDER, tmp_path / "carried")
    assert is_prepared("reranker", DEFAULT_RERANKER, tmp_path / "carried")


def test_a_named_configuration_must_exist(tmp_path):
    run = CliRunner().invoke(main, ["models", "--config", tmp_path / "typo.toml"])
    assert run.exit_code == 1
    assert "not found" in run.stderr
