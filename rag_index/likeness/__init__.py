"""Whether a new question asks the same as a stored one.

`closeness` picks a few out of many, `sameness` knows trivial variants, and `contrasts` what makes
another question. `model` has the matcher judge the rest.
"""

from rag_index.likeness.model import (
    ALIKE,
    LIKELY,
    NEAR,
    SAME,
    Known,
    Likeness,
    Score,
    either,
    is_plain,
)
from rag_index.likeness.sameness import is_same

__all__ = [
    "ALIKE",
    "LIKELY",
    "NEAR",
    "SAME",
    "Known",
    "Likeness",
    "Score",
    "either",
    "is_plain",
    "is_same",
]
