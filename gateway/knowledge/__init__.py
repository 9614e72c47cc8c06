"""Questions about the company, answered from its documents."""

from gateway.knowledge.answers import Knowledge
from gateway.knowledge.route import KnowledgeRoute
from gateway.knowledge.wording import suggested_in_text, verdict_text

__all__ = ["Knowledge", "KnowledgeRoute", "suggested_in_text", "verdict_text"]
