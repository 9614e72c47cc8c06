"""The root of this library's errors."""


class RagError(Exception):
    """A problem that an operator can mend. The message names the cause and the remedy."""
