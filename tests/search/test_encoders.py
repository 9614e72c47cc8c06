import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import psutil
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from gateway.analysis.notes.tagger.network import shipped
from rag_index.encoders import DEFAULT_EMBEDDER, DEFAULT_RERANKER, load, prepare, prepared_folder
from rag_index.encoders.manifest import GRAPH, MANIFEST, SPEECH_GRAPH, TOKENIZER, WORD_TABLE
from rag_index.encoders.vocabulary import Vocabulary
from rag_index.encoders.word_table import WordTable
from rag_index.errors import RagError

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="exporting needs torch")

OFFLINE = """
import socket, sys
def refuse(*_): raise SystemExit("a connection was attempted")
socket.socket.connect = socket.getaddrinfo = refuse
from rag_index.encoders import load
load(device="cpu").embedder.embed(["text"])
assert not {"torch", "huggingface_hub"} & set(sys.modules)
"""


def test_prepared_encoders_need_neither_the_network_nor_torch(encoders):
    subprocess.run([sys.executable, "-c", OFFLINE], check=True)


def test_a_result_depends_on_neither_its_neighbours_nor_the_threads(encoders):
    texts = ["Отпуск длится 28 дней.", "", "word " * 5000, "x" * 100_000]
    parallel = load(threads=3)
    together = parallel.embedder.embed(texts)
    assert np.array_equal(together[:1], encoders.embedder.embed(texts[:1]))
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    scores = parallel.reranker.score("why " * 1000, texts[:2])
    assert scores[0] == encoders.reranker.score("why " * 1000, texts[:1])[0]
    assert parallel.embedder.embed([]).shape == (0, 384)


@needs_torch
def test_a_missing_model_is_named_when_there_is_no_network(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    with pytest.raises(RagError, match=f"{DEFAULT_EMBEDDER} is not on disk"):
        prepare(cache_dir=tmp_path / "models")
    assert not [path for path in (tmp_path / "models").iterdir() if path.is_dir()]


def test_swapped_prepared_folders_are_refused(encoders):
    embedder, reranker = prepare(DEFAULT_EMBEDDER, DEFAULT_RERANKER)
    with pytest.raises(RagError, match="swapped"):
        load(str(reranker), str(embedder), device="cpu")


def test_a_damaged_folder_is_told_at_once_or_else_at_its_first_use(encoders, tmp_path):
    for file in prepare()[1].iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / GRAPH).unlink()
    with pytest.raises(RagError, match="is damaged"):
        load(reranker=str(tmp_path), device="cpu")
    unread = load(reranker=str(tmp_path), device="cpu", lazily=True)
    assert unread.identity == encoders.identity
    with pytest.raises(RagError, match="is damaged"):
        unread.reranker.score("why", ["because"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems count mapped files otherwise")
def test_reading_the_whole_word_table_leaves_little_of_it_in_memory(encoders):
    file = prepare()[0] / WORD_TABLE
    table, process = WordTable(file.parent), psutil.Process()
    ids, before = list(range(0, 250_000, 50)), process.memory_info().rss
    rows = table.rows(ids)
    assert process.memory_info().rss - before < file.stat().st_size / 4
    assert np.array_equal(rows, np.load(file, mmap_mode="r")[ids])


def test_a_folder_that_an_earlier_version_prepared_is_refused_with_the_remedy(encoders, tmp_path):
    shutil.copy(prepare()[0] / MANIFEST, tmp_path)
    with pytest.raises(RagError, match=f"Prepare {DEFAULT_EMBEDDER} again"):
        load(str(tmp_path), device="cpu")


@pytest.fixture(scope="module")
def vocabularies(encoders):
    folder = prepare()[1]
    return Vocabulary(folder), Tokenizer.from_file(str(folder / TOKENIZER))


AWKWARD = st.sampled_from(["<s>", "</s>", "<mask>", "<unk>", " ", "\n", "\0", "▁", "0", "ааа", "𓀀"])
TEXTS = st.lists(AWKWARD | st.text(max_size=8), max_size=12).map("".join)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
@example("Сколько дней отпуска у Ёлкина?", "Leave is 28 days, or 1000000 minutes.")
@example("Ґудзик, їжак і є", "José Müller, Łukasz Dvořák, Nguyễn, Jose\u0301")
@example("会议室在哪里？" * 9, "أين غرفة الاجتماعات؟ बैठक कहाँ है? ห้องประชุม 🙂")
def test_any_text_gets_the_tokens_that_the_published_tokenizer_gives(vocabularies, first, second):
    ours, published = vocabularies
    alone, pair = published.encode(second), published.encode(first, second)
    assert ours.framed(None, second, 9999) == (alone.ids, alone.type_ids)
    assert ours.framed(ours.ids(first, 9999), second, 9999) == (pair.ids, pair.type_ids)


def test_a_long_text_is_cut_and_keeps_its_closing_mark(vocabularies):
    ours, published = vocabularies
    ids, _ = ours.framed(ours.ids("why", 9), "word " * 99, 8)
    assert ids == published.encode("why", "word word word").ids


def test_a_folder_retrained_in_place_is_prepared_again(tmp_path):
    (weights := tmp_path / "model.safetensors").write_bytes(b"1")
    before = prepared_folder("embedder", str(tmp_path))
    os.utime(weights, (1, 1))
    assert prepared_folder("embedder", str(tmp_path)) != before


@needs_torch
@pytest.mark.filterwarnings("ignore")
def test_an_e5_folder_is_exported_with_its_prefixes_and_agrees_with_torch(tmp_path):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    from rag_index.encoders.export import export
    from rag_index.encoders.originals import TorchEmbedder
    from rag_index.encoders.runtime import OnnxEmbedder

    torch.manual_seed(0)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", "passage", ":", "leave"]
    source = tmp_path / "tiny-e5-small"
    BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(source)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=9, num_hidden_layers=1, **sizes)).save_pretrained(source)

    (prepared := tmp_path / "prepared").mkdir()
    export("embedder", str(source), prepared)
    ours, original = OnnxEmbedder(prepared, 1), TorchEmbedder(str(source), "cpu")
    assert ours.identity == original.identity
    query, passage = (ours.embed(["leave"], kind)[0] for kind in ("query", "passage"))
    assert query @ original.embed(["leave"], "query")[0] > 0.999 > query @ passage
    assert not (prepared / SPEECH_GRAPH).exists()


def test_the_speech_encoder_gives_a_row_for_each_token_and_is_the_taggers(encoders):
    short, long = encoders.speech.token_states(["да", "да я сама отправлю смету"])
    assert 2 < len(short) < len(long)
    assert encoders.speech.identity == shipped().encoder != encoders.embedder.identity
