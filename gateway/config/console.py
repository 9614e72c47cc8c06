"""The `[console]` section."""

from gateway.config.base import Section


class ConsoleSettings(Section):
    """Signing in to the review console."""
