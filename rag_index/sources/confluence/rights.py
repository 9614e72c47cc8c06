"""A wiki's rights as lists of principals, and the people behind them."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from rag_index import access
from rag_index.sources.accounts import Account
from rag_index.sources.base import SourceError
from rag_index.sources.confluence.api import Api, MembersWithheld, Readers
from rag_index.sources.web import Refused, Unreachable, documented

Level = tuple[str, ...] | None
"""The principals of a space or a page. `None` restricts nobody."""


class Rights:
    """Asks about each level once for a sync: a change of rights makes no new page version."""

    def __init__(self, api: Api, group_prefix: str) -> None:
        """The prefix keeps a wiki's `hr` apart from the directory's. With none, they are one."""
        self._api = api
        self._prefix = group_prefix
        self._levels: dict[str, Level | str] = {}
        self._asking: dict[str, threading.Lock] = {}
        self._users: dict[str, Account] = {}
        self._groups: set[str] = set()
        self.ignored: dict[str, list[str]] = {}
        """By space, the grants that let nobody in."""

    def of_space(self, space: str) -> Level:
        advice = "; to do without, see `space_rights`"
        level = self._level(f"space {space}", partial(self._space_readers, space), advice)
        if level == ():
            raise SourceError(f"space {space} names no user or group who may view it{advice}")
        return level

    def of_page(self, page_id: str) -> list[Level]:
        """The page's own restriction and its ancestors', which the API does not include."""
        with documented("Confluence"):
            chain = [page_id, *self._api.ancestors(page_id)]
        return [self._level(f"page {at}", partial(self._api.restriction, at)) for at in chain]

    def accounts(
        self, also: Iterable[str], earlier: Sequence[Account], failures: list[str]
    ) -> list[Account]:
        """Everybody whom the rights name, by account or by group.

        Groups among the principals in `also`, and the `earlier` accounts, are looked up as well.
        """
        users = dict(self._users)
        wanted = {*also, *(access.group(name) for account in earlier for name in account.groups)}
        ours = access.group(self._prefix)
        names = [name.removeprefix(ours) for name in wanted if name.startswith(ours)]
        groups = {name.casefold(): name for name in (*names, *self._groups)}
        for group in sorted(groups.values()) if self._prefix else ():
            for member in self._members(group, failures):
                membership = replace(member, groups=(self._prefix + group,))
                users[member.id] = users.get(member.id, member).joined(membership)
        return list(({each.id: replace(each, groups=()) for each in earlier} | users).values())

    def _space_readers(self, space: str) -> Readers | None:
        if readers := self._api.space_readers(space):
            self.ignored[space] = readers.ignored
        return readers

    def _members(self, group: str, failures: list[str]) -> list[Account]:
        try:
            with documented("Confluence"):
                return [member for member in self._api.members(group) if member.id]
        except MembersWithheld as error:
            advice = "to do without, see `groups`"
            failures.append(f"nobody counts as a member of {group}: {error}; {advice}")
        except Refused as error:
            if error.status in (400, 403):
                failures.append(f"nobody counts as a member of {group}: {error}")
            elif error.status != 404:  # Restrictions outlive the groups that they name.
                raise
        return []

    def _level(self, name: str, ask: Callable[[], Readers | None], advice: str = "") -> Level:
        with self._asking.setdefault(name, threading.Lock()):
            try:
                if name not in self._levels:
                    with documented("Confluence"):
                        self._levels[name] = self._principals(ask())
            except Unreachable:
                raise
            except SourceError as error:
                self._levels[name] = f"the rights of {name} are unknown: {error}{advice}"
        if isinstance(level := self._levels[name], str):
            raise SourceError(level)
        return level

    def _principals(self, readers: Readers | None) -> Level:
        if readers is None:
            return None
        self._users.update({user.id: user for user in readers.users})
        self._groups.update(readers.groups)
        groups = (access.group(self._prefix + name) for name in readers.groups)
        return (*(access.user(user.id) for user in readers.users), *groups)
