"""The extractive answer: the part of a passage that answers the question, verbatim."""

from dataclasses import dataclass

from rag_index.encoders import Encoders
from rag_index.search import Hit, SearchResult


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    sentences: tuple[str, ...]
    hit: Hit


def choose(encoders: Encoders, question: str, result: SearchResult, max_chars: int) -> Excerpt:
    hit = result.hits[0]
    texts = [sentence.text for sentence in hit.passage.sentences()]
    best = int(encoders.reranker.score(question, texts).argmax())
    chosen = tuple(texts[best : best + 2])
    return Excerpt(" ".join(chosen)[:max_chars], chosen, hit)
