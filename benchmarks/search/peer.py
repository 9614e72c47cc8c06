"""Haystack's hybrid pipeline, run in its own environment and driven by lines of JSON.

Top 5 by BM25 and top 5 by embeddings, then the cross-encoder, with Haystack's defaults.
"""

import json
import os
import sys
import time

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack import Document, Pipeline
from haystack.components.joiners import DocumentJoiner
from haystack.components.retrievers.in_memory import (
    InMemoryBM25Retriever,
    InMemoryEmbeddingRetriever,
)
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)
from haystack_integrations.components.rankers.sentence_transformers import (
    SentenceTransformersSimilarityRanker,
)


class Peer:
    def __init__(self, embedder: str, reranker: str) -> None:
        self.store = InMemoryDocumentStore(embedding_similarity_function="cosine")
        self.embedder = SentenceTransformersDocumentEmbedder(model=embedder, progress_bar=False)
        self.pipeline = Pipeline()
        for name, component in {
            "embed": SentenceTransformersTextEmbedder(model=embedder, progress_bar=False),
            "dense": InMemoryEmbeddingRetriever(self.store, top_k=5),
            "bm25": InMemoryBM25Retriever(self.store, top_k=5),
            "join": DocumentJoiner(),
            "rank": SentenceTransformersSimilarityRanker(model=reranker),
        }.items():
            self.pipeline.add_component(name, component)
        self.pipeline.connect("embed.embedding", "dense.query_embedding")
        for sender, receiver in (("dense", "join"), ("bm25", "join"), ("join", "rank")):
            self.pipeline.connect(sender, receiver)
        self.embedder.warm_up()
        self.pipeline.warm_up()

    def index(self, texts: dict[str, str]) -> dict[str, float]:
        self.store.delete_all_documents()
        started = time.perf_counter()
        documents = [Document(id=key, content=text) for key, text in texts.items()]
        self.store.write_documents(self.embedder.run(documents)["documents"])
        return {"seconds": time.perf_counter() - started}

    def ask(self, question: str) -> dict[str, object]:
        started = time.perf_counter()
        query = {"query": question}
        reply = self.pipeline.run({"embed": {"text": question}, "bm25": query, "rank": query})
        ranked = [(document.id, document.score) for document in reply["rank"]["documents"]]
        return {"seconds": time.perf_counter() - started, "ranked": ranked}


if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr
    peer = Peer(*sys.argv[1:])
    for line in sys.stdin:
        method, argument = json.loads(line)
        print(json.dumps(getattr(peer, method)(argument)), file=replies, flush=True)
