"""Confluence as a source. A path is `SPACE/PAGE_ID`, or `SPACE/PAGE_ID/FILE` for an attachment."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from rag_index import formats
from rag_index.access import NOBODY, Audience
from rag_index.formats import Content, Limits, Unreadable
from rag_index.formats.content import tidy
from rag_index.formats.isolation import Reader
from rag_index.hashing import digest
from rag_index.sources.base import ListedDocument, Rules, Skipped, SourceError, Unlisted, Withheld
from rag_index.sources.confluence.api import Api, Item
from rag_index.sources.confluence.rights import Rights
from rag_index.sources.folder import title_from_path
from rag_index.sources.web import Refused, Unreachable, documented

_PAGE = ".confluence"
_PARALLEL_REQUESTS = 4


class Confluence:
    def __init__(
        self,
        api: Api,
        spaces: Iterable[str],
        rules: Rules,
        *,
        group_prefix: str,
        space_rights: bool = True,
        attachments: bool = True,
    ) -> None:
        self.parts = list(spaces)
        self.rules = rules
        self.rights = Rights(api, group_prefix)
        self.was_reached = False
        self._api = api
        self._space_rights = space_rights
        self._attachments = attachments

    def entries(self, part: str) -> Iterator[ListedDocument | Unlisted | Skipped | Withheld]:
        pages: list[Item] = []
        failure = None
        with documented("Confluence"):
            self._api.check_login()
        self.was_reached = True
        try:
            with documented("Confluence"):
                pages.extend(self._api.pages(part))
        except SourceError as error:
            failure = error  # The pages that did come can still have their rights refreshed.
        pool = ThreadPoolExecutor(_PARALLEL_REQUESTS)
        try:
            for found in pool.map(partial(self._page_entries, part), pages):
                yield from found
        finally:
            pool.shutdown(cancel_futures=True)
        if ignored := ", ".join(self.rights.ignored.get(part, ())):
            cause = f"from those who may view it only as {ignored}, whose people cannot be listed"
            yield Withheld(part, f"{cause}; to do without, see `space_rights`")
        if failure:
            raise failure

    def load(self, entry: ListedDocument, reader: Reader) -> Content:
        if entry.suffix != _PAGE:
            data = self._download(entry, reader.limits)
            return replace(reader.read(entry.suffix, data), permalink="")
        page_id, version = entry.locator.split()
        with documented("Confluence"):
            page = self._api.page(page_id)
            _check_version(page, version)
            markup = page["body"]["storage"]["value"].encode(errors="ignore")
        return reader.read(_PAGE, markup)

    def _download(self, entry: ListedDocument, limits: Limits) -> bytes:
        file_id, version, size, link = entry.locator.split(" ", 3)
        limits.check_size(int(size))
        try:
            data = self._api.download(link, limits)
        except Refused as error:
            if error.status == 404:
                raise Unreadable("the wiki lists it, but its download gives HTTP 404") from error
            raise
        with documented("Confluence"):
            _check_version(self._api.attachment(file_id), version)
        is_page = data[:512].lstrip().lower().startswith((b"<!doctype html", b"<html"))
        # Many programs export HTML under the name `.doc` or `.xls`.
        if is_page and len(data) != int(size) and entry.suffix not in (".html", ".htm", ".xhtml"):
            raise SourceError("its download gave a web page, such as a login form")
        return data

    def _page_entries(self, space: str, page: Item) -> list[ListedDocument | Unlisted | Skipped]:
        path = f"{space}/{page.id}"
        audience, hidden = self._audience(space, page.id)
        entry = ListedDocument(
            path=path,
            suffix=_PAGE,
            stamp=self._stamp(page),
            audience=audience,
            title=tidy(page.title),
            url=self._api.link(page.link),
            locator=f"{page.id} {page.version}",
            hidden=hidden,
        )
        try:
            with documented("Confluence"):
                files = list(self._api.attachments(page.id)) if self._attachments else []
        except SourceError as error:
            return [entry, Unlisted(path, f"the attachments of {path}: {error}", audience)]
        return [entry, *(self._attachment(entry, file) for file in files)]

    def _audience(self, space: str, page_id: str) -> tuple[Audience, str]:
        try:
            levels = [self.rights.of_space(space)] if self._space_rights else []
            levels += self.rights.of_page(page_id)
        except Unreachable:
            raise
        except SourceError as error:
            return NOBODY, str(error)
        restricting = (level for level in levels if level is not None)
        return self.rules.audience(space).narrowed(*restricting), ""

    def _attachment(self, page: ListedDocument, file: Item) -> ListedDocument | Skipped:
        suffix = PurePosixPath(file.title).suffix.lower()
        if not formats.is_document(suffix) or suffix == _PAGE:
            return Skipped(suffix or "no extension")
        return replace(
            page,
            path=f"{page.path}/{file.title}",
            suffix=suffix,
            stamp=self._stamp(file),
            title=title_from_path(file.title),
            url=self._api.link(file.link),
            locator=f"{file.id} {file.version} {file.size} {file.download}",
        )

    def _stamp(self, item: Item) -> str:
        return digest(item.id, item.version, item.title, self._api.link(item.link))


def _check_version(content: dict[str, Any], listed: str) -> None:
    """A newer version may have narrower rights than those that were listed."""
    if content["version"]["number"] != int(listed):
        raise SourceError("edited during the sync; the next one will read it")
