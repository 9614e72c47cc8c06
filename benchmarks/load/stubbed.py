"""The real gateway with encoders that cost nothing, so that what is left is our overhead."""

import sys
import zlib
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import uvicorn

from gateway import bootstrap, databases, logs
from gateway.config import load
from gateway.indexing import sync_all
from gateway.web.app import create_app
from gateway.web.server import Listener
from rag_index.encoders import Encoders, Floats


class Stub:
    identity = "stub"
    dimension = 384
    _vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(384, 384)))[0].astype("float32")

    def embed(self, texts: Sequence[str], kind: str = "passage") -> Floats:
        return self._vectors[[zlib.crc32(text.encode()) % self.dimension for text in texts]]

    def score(self, question: str, texts: Sequence[str]) -> Floats:
        return np.full(len(texts), 5, "float32")


if __name__ == "__main__":
    settings = load(Path(sys.argv[1]))
    # Stubs have no calibration, so their confidence is zero.
    review = settings.review.model_copy(update={"min_confidence": 0})
    settings = settings.model_copy(update={"review": review})
    logs.configure()
    gateway = bootstrap.build(settings, encoders=Encoders(Stub(), Stub()))
    with closing(databases.open_database(settings)) as db:
        sync_all(settings, gateway.index, db)
    listener = Listener("127.0.0.1", int(sys.argv[2]))
    uvicorn.Server(listener.config(lambda: create_app(gateway))).run()
