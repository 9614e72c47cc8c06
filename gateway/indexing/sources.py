"""From a source's settings to the object that reads it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gateway.config import Settings
from gateway.config.sources import SourceSettings
from rag_index.formats import Limits
from rag_index.sources import Rules, Source
from rag_index.sources.accounts import Account
from rag_index.sources.folder import Folder


def limits(source: SourceSettings) -> Limits:
    megabytes = source.max_file_mb
    return Limits(megabytes, unpacked_mb=5 * megabytes, seconds=source.max_read_seconds)


@contextmanager
def opened(
    settings: Settings, source: SourceSettings, keep_accounts: Callable[[list[Account]], None]
) -> Iterator[Source]:
    rules = Rules(source.audience, source.narrow)
    if source.path:
        yield Folder(source.path, rules, source.url or "", source.exclude, _claimed(settings))


def _claimed(settings: Settings) -> set[Path]:
    """A folder that holds another source or a directory file must not lend them its audience."""
    paths = [settings.data_dir, settings.prompts_dir]
    for tenant in settings.tenants.values():
        paths += [tenant.directory, *(source.path for source in tenant.sources)]
    return {Path(os.path.realpath(path)) for path in paths if path}
