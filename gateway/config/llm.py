"""The `[llm]` section."""

from gateway.config.base import Section


class LlmSettings(Section):
    """The language model. `AGIL_LLM_PROVIDER`, `AGIL_LLM_URL` and `AGIL_LLM_MODEL` win over it."""

    provider: str = "ollama"
    """`ollama`, `openai-compatible` or `anthropic`."""
    url: str | None = None
    """The server's address."""
    model: str | None = None
    """With no model named, none is called."""
