"""Copying an index from one store to another, without embedding anything again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict

from rag_index.documents import DocumentInfo
from rag_index.stores.base import IndexedPassage, Store, StoreError

_BATCH = 50
_SAME_DIRECTION = 0.999
"""Stores round vectors in their own ways."""

Documents = Mapping[DocumentInfo, Sequence[IndexedPassage]]


def copy_index(source: Store, target: Store, progress: Callable[[int], None] | None = None) -> int:
    """Make `target` hold exactly what `source` does, and return the number of documents.

    Each batch is read back and compared. A copy that was interrupted goes on where it stopped.
    """
    embedder, done = source.embedder(), 0
    for collection, ids in _batches(target):
        same_model = target.embedder() == embedder
        kept = source.lookup(collection, ids) if same_model else {}
        target.delete(collection, [id_ for id_ in ids if id_ not in kept])

    for collection, ids in _batches(source):
        documents = source.export(collection, ids)
        if embedder and not _same(documents, target.export(collection, ids)):
            if target.embedder() != embedder:
                target.activate(embedder, _dimension(source))
            target.put(embedder, documents)
            if not _same(documents, target.export(collection, ids)):
                raise StoreError(f"documents of {collection!r} changed in the copying")
        done += len(documents)
        if progress:
            progress(done)

    if source.counts() != target.counts():
        raise StoreError("an index was written to during the copying: stop that, and try again")
    for key, state in source.sources().items():
        target.mark(*key, asdict(state))
    return done


def _batches(store: Store) -> Iterator[tuple[str, list[str]]]:
    for collection in sorted({collection for collection, _ in store.counts()}):
        after = None
        while batch := store.listing(collection, None, after, _BATCH):
            yield collection, [info.id for info in batch]
            after = batch[-1].id


def _dimension(store: Store) -> int:
    for collection, ids in _batches(store):
        for entries in store.export(collection, ids).values():
            if entries:
                return int(entries[0].windows.vectors.shape[1])
    raise StoreError("the index holds no text: delete it, and index afresh after the move")


def _same(ours: Documents, theirs: Documents) -> bool:
    def words(documents: Documents) -> object:
        return {
            info: [(each.passage, list(each.terms), list(each.windows.keys)) for each in entries]
            for info, entries in documents.items()
        }

    return words(ours) == words(theirs) and all(
        (one.windows.vectors * other.windows.vectors).sum(axis=1).min() > _SAME_DIRECTION
        for info, entries in ours.items()
        for one, other in zip(entries, theirs[info], strict=True)
    )
