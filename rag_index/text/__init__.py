"""Russian and English text: normal forms, stems, lemmas and sentences."""

from rag_index.text.forms import Language, language, lemmas, normalize, stem, stems, words
from rag_index.text.splitting import sentences

__all__ = ["Language", "language", "lemmas", "normalize", "sentences", "stem", "stems", "words"]
