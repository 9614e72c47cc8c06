"""A folder of files."""

import os
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from rag_index import formats
from rag_index.formats import Content, Unreadable
from rag_index.formats.content import tidy
from rag_index.formats.isolation import Reader
from rag_index.hashing import digest
from rag_index.sources.base import (
    Empty,
    Listed,
    ListedDocument,
    Rules,
    Skipped,
    SourceError,
    Stray,
    Unlisted,
    matches,
)

_LITTER = frozenset(
    {"$recycle.bin", "#recycle", "#snapshot", "@eadir", "__macosx", "lost+found", "node_modules"}
    | {"system volume information", "thumbs.db", "desktop.ini"}
)
_NAMELESS = frozenset({"index", "_index", "readme", "ru", "en", "default"})


@dataclass(frozen=True)
class Folder:
    root: Path
    rules: Rules
    url: str = ""
    """Where the files are published: a base, or a template with `{path}` or `{stem}`."""
    exclude: Collection[str] = ()
    """Patterns, as `matches` takes them."""
    foreign: Collection[Path] = ()
    """Real paths that belong to others, even if they lie inside."""

    parts = ("",)

    def entries(self, part: str) -> Iterator[Listed]:
        root = Path(os.path.realpath(self.root))
        seen = [""]
        try:
            found = list(self._walk(root, root, seen))
        except OSError as error:
            raise SourceError(f"cannot list {self.root}: {error.strerror}") from error
        closed = [item.prefix for item in found if isinstance(item, Unlisted)]
        for stray in self.rules.strays(seen):
            if not any(PurePosixPath(stray).is_relative_to(prefix) for prefix in closed):
                yield Stray(f"{self.root} has no {stray!r}, which `narrow` restricts")
        yield from found

    def load(self, entry: ListedDocument, reader: Reader) -> Content:
        if not entry.locator:
            raise Unreadable("a link that leads out of the folder, or nowhere, is not followed")
        try:
            if os.path.realpath(entry.locator) != entry.locator:
                raise SourceError("replaced by a link during the sync")
            with open(entry.locator, "rb", opener=_open_without_waiting) as file:
                reader.limits.check_size(os.fstat(file.fileno()).st_size)
                data = file.read()
        except PermissionError as error:
            raise Unreadable("the gateway's account may not read it") from error
        except OSError as error:
            raise SourceError(f"cannot be opened: {error.strerror}") from error
        content = reader.read(entry.suffix, data)
        if not self.url or not content.permalink.startswith("/"):
            return replace(content, permalink="")
        base = self.url.partition("{")[0].rstrip("/")
        return replace(content, permalink=base + quote(content.permalink, safe="/%"))

    def _walk(self, root: Path, folder: Path, seen: list[str]) -> Iterator[Listed]:
        for child in sorted(folder.iterdir()):
            path = _printable(child.relative_to(root))
            seen.append(path)
            if _is_litter(child.name) or child in self.foreign or matches(path, self.exclude):
                continue
            try:
                if stat.S_ISDIR(child.lstat().st_mode):
                    inside = list(self._walk(root, child, seen))
                    yield from inside
                    if not any(isinstance(item, ListedDocument | Unlisted) for item in inside):
                        yield Empty(path)
                else:
                    yield self._file(root, child, path)
            except FileNotFoundError:
                continue  # Deleted this very moment.
            except OSError as error:
                yield Unlisted(path, f"cannot list {path}: {error.strerror}")

    def _file(self, root: Path, file: Path, path: str) -> ListedDocument | Skipped:
        target = Path(os.path.realpath(file)) if file.is_symlink() else file
        suffix = target.suffix.lower()  # Not a link's own, which could hide front matter.
        if target is not file and not self._owns(root, target):
            if formats.is_document(file.suffix.lower()) or target.is_dir():
                return ListedDocument(path, suffix, "astray", self.rules.audience(path), file.name)
            return Skipped("link")
        status = target.stat()
        if not stat.S_ISREG(status.st_mode):
            return Skipped("special file" if target is file else "link")
        if not formats.is_document(suffix):
            return Skipped(_printable(Path(suffix or "no extension")))
        url = self._url(path)
        return ListedDocument(
            path=path,
            suffix=suffix,
            # Copying tools put the modification time back; they cannot do that to `st_ctime`.
            stamp=digest(status.st_size, status.st_mtime_ns, status.st_ctime_ns, url),
            audience=self.rules.audience(path, _printable(target.relative_to(root))),
            title=title_from_path(path),
            url=url,
            locator=str(target),
        )

    def _owns(self, root: Path, target: Path) -> bool:
        inner = (other for other in self.foreign if root in other.parents)
        inside = target.is_relative_to(root) and not any(map(target.is_relative_to, inner))
        return inside and os.path.exists(target)  # noqa: PTH110 (`Path.exists` can raise)

    def _url(self, path: str) -> str:
        if "{" not in self.url:
            return f"{self.url.rstrip('/')}/{quote(path)}" if self.url else ""
        stem = str(PurePosixPath(path).with_suffix(""))
        return self.url.replace("{path}", quote(path)).replace("{stem}", quote(stem))


def title_from_path(path: str) -> str:
    """`travel/per-diem/index.md` is "Per diem"."""
    file = PurePosixPath(path)
    name = file.parent.name if file.stem.lower() in _NAMELESS and file.parent.name else file.stem
    if " " not in name and name.islower():
        name = name.replace("-", " ")
    name = tidy(name.replace("_", " ")) or file.name
    return name[:1].upper() + name[1:]


def _is_litter(name: str) -> bool:
    """Hidden files, Office's lock files, and what systems leave on shared disks."""
    return name.startswith((".", "~$")) or name.lower() in _LITTER


def _printable(path: Path) -> str:
    """A name in a legacy encoding cannot be stored as it is."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def _open_without_waiting(path: str, flags: int) -> int:
    """A named pipe that took the file's place would block `open` for ever."""
    return os.open(path, flags | os.O_NONBLOCK | os.O_NOFOLLOW)
