"""From a source's settings to the object that reads it."""

import os
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from gateway.config import Settings, required_secret
from gateway.config.sources import ConfluenceSettings, SourceSettings
from gateway.errors import ConfigError
from rag_index.formats import Limits
from rag_index.sources import Rules, Source, SourceError
from rag_index.sources.confluence import Cloud, Confluence, Server
from rag_index.sources.folder import Folder
from rag_index.sources.mediawiki import MediaWiki
from rag_index.sources.web import Web

_TIMEOUT = httpx.Timeout(60, connect=10)


def limits(source: SourceSettings) -> Limits:
    megabytes = source.max_file_mb
    return Limits(megabytes, unpacked_mb=5 * megabytes, seconds=source.max_read_seconds)


@contextmanager
def opened(settings: Settings, source: SourceSettings) -> Iterator[Source]:
    """Any source but one that is pushed."""
    rules = Rules(source.audience, source.narrow)
    if source.path:
        yield Folder(source.path, rules, source.url or "", source.exclude, _claimed(settings))
        return
    options = settings.outbound.httpx_options()
    with httpx.Client(
        timeout=_TIMEOUT, headers={"user-agent": "agil-gateway"}, **options
    ) as client:
        if source.confluence:
            yield _confluence(source.confluence, client, rules)
        elif wiki := source.mediawiki:
            login = (wiki.username, required_secret(wiki.password)) if wiki.username else None
            yield MediaWiki(Web(client), wiki.url, wiki.namespaces, rules, login)


def _confluence(wiki: ConfluenceSettings, client: httpx.Client, rules: Rules) -> Confluence:
    client.auth = _Login(wiki)
    return Confluence(
        (Cloud if wiki.is_cloud else Server)(Web(client), wiki.url),
        wiki.spaces,
        rules,
        group_prefix=f"{httpx.URL(wiki.url).host}/" if wiki.groups == "wiki" else "",
        space_rights=wiki.space_rights,
        attachments=wiki.attachments,
    )


class _Login(httpx.Auth):
    """A missing token fails the listing like a wrong one, so stale rights still expire."""

    def __init__(self, wiki: ConfluenceSettings) -> None:
        self._wiki = wiki

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        try:
            token = required_secret(self._wiki.token)
        except ConfigError as error:
            raise SourceError(str(error)) from error
        if self._wiki.username:
            yield from httpx.BasicAuth(self._wiki.username, token).auth_flow(request)
        else:
            request.headers["authorization"] = f"Bearer {token}"
            yield request


def _claimed(settings: Settings) -> set[Path]:
    """A folder that holds another source or a directory file must not lend them its audience."""
    paths = [settings.data_dir, settings.prompts_dir]
    for tenant in settings.tenants.values():
        paths += [tenant.directory, *(source.path for source in tenant.sources)]
    return {Path(os.path.realpath(path)) for path in paths if path}
