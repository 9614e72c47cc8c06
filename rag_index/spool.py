"""A list that keeps its items in a file."""

import os
import pickle
from collections.abc import Sequence
from typing import IO, Any, TypeVar

Item = TypeVar("Item")


class Spool(Sequence[Item]):
    """Several may share a file, which must be a nameless one that no other process can write."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._starts: list[int] = []

    def append(self, item: Item) -> None:
        self._starts.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(item, self._file)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, at: int | slice) -> Any:
        if isinstance(at, slice):
            return [self[place] for place in range(len(self))[at]]
        self._file.seek(self._starts[at])
        return pickle.load(self._file)
