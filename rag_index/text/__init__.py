"""Russian and English text: normal forms, stems, lemmas and sentences."""

from rag_index.text.forms import Language, language, lemmas, normalize, stem, stems, words
from rag_index.text.splitting import sentences
from rag_index.text.terms import terms

__all__ = [
    "Language",
    "language",
    "lemmas",
    "normalize",
    "sentences",
    "stem",
    "stems",
    "terms",
    "words",
]
