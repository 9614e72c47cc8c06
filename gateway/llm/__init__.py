"""One client for Ollama, OpenAI-compatible servers and Anthropic, with admission by deadline."""

from gateway.llm.admission import Priority
from gateway.llm.client import Llm
from gateway.llm.errors import Declined, LlmError
from gateway.llm.messages import Completion, Message, Usage, estimate_tokens
from gateway.llm.slots import Slots

__all__ = [
    "Completion",
    "Declined",
    "Llm",
    "LlmError",
    "Message",
    "Priority",
    "Slots",
    "Usage",
    "estimate_tokens",
]
