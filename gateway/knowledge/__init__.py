"""Questions about the company, answered from its documents."""

from gateway.knowledge.answers import Knowledge
from gateway.knowledge.route import KnowledgeRoute
from gateway.knowledge.texts import wording

__all__ = ["Knowledge", "KnowledgeRoute", "wording"]
