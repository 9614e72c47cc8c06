"""The `[review]` section."""

from pydantic import Field

from gateway.config.base import Section


class ReviewSettings(Section):
    """When an answer waits for a person."""

    min_confidence: float = Field(0.7, ge=0, le=1)
    """Drafts under this confidence are held."""
