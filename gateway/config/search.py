"""The `[search]` section."""

from gateway.config.base import LocalPath, Section


class SearchSettings(Section):
    """The encoders."""

    embedder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A sentence-transformers model, by name or folder."""
    reranker: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    """A cross-encoder, by name or folder."""
    models_dir: LocalPath | None = None
    """Where prepared encoders are kept. The default is a cache for all of a user's installations."""
