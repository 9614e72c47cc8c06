"""Joining one person's accounts. Where a match is ambiguous, nothing is joined."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace

from gateway.drafts import Asker
from rag_index import access
from rag_index.sources.accounts import Account


class Roster:
    def __init__(
        self,
        directories: Iterable[Sequence[Account]] = (),
        wikis: Iterable[Sequence[Account]] = (),
    ) -> None:
        """Accounts in `directories` are staff. The first one that lists a person gives their id."""
        self._people: dict[str, Account] = {}
        self._owners: dict[str, str] = {}
        self._emails: dict[str, set[str]] = {}
        self._guests: dict[str, Account] = {}
        for accounts in directories:
            self._add_staff(_unambiguous(accounts))
        for accounts in wikis:
            for account in accounts:
                self._add_wiki_account(account)

    def __iter__(self) -> Iterator[str]:
        return iter(self._people)

    def find(self, user_id: str) -> Account | None:
        owner = self._owners.get(user_id) or self._by_email(user_id)
        return self._people[owner] if owner else self._guests.get(user_id)

    def asker(self, account: Account, claimed_id: str) -> Asker:
        principals = {access.EVERYONE, *map(access.user, account.ids)}
        principals.update(map(access.group, account.groups))
        if self._people.get(account.id) is account:
            principals.add(access.STAFF)
            if self._by_email(account.email) == account.id:
                principals.update(map(access.user, (account.email, account.email.lower())))
        email = account.email or None
        return Asker(account.id, claimed_id, account.name, email, frozenset(principals))

    def _add_staff(self, accounts: Sequence[Account]) -> None:
        emails = Counter(account.email.lower() for account in accounts)
        # Matched first, so that two people of one directory never join each other.
        owners = [self._match(a, by_email=emails[a.email.lower()] == 1) for a in accounts]
        claims = Counter(owners)
        for account, owner in zip(accounts, owners, strict=True):
            if not owner or claims[owner] > 1:
                owner = self._owners.get(account.id)
            person = _without_aliases(account, self._owners)
            if owner:
                person = self._people[owner].joined(person)
            self._people[person.id] = person
            self._owners.update(dict.fromkeys(person.ids, person.id))
            if account.email:
                self._emails.setdefault(account.email.lower(), set()).add(person.id)

    def _add_wiki_account(self, account: Account) -> None:
        """People can edit their email in a wiki. So a match by email passes the account's rights
        to the person, and never lets the account's id stand for the person.
        """
        owner = self._match(account, by_email=True)
        if owner:
            self._people[owner] = self._people[owner].joined(replace(account, name="", email=""))
        guest = replace(account, email="", disabled=bool(owner and self._people[owner].disabled))
        if earlier := self._guests.get(account.id):
            guest = earlier.joined(guest)
        self._guests.update(dict.fromkeys(guest.ids, guest))

    def _match(self, account: Account, *, by_email: bool) -> str | None:
        owners = {self._owners[alias] for alias in account.ids if alias in self._owners}
        if owners:
            return owners.pop() if len(owners) == 1 else None
        return self._by_email(account.email) if by_email else None

    def _by_email(self, email: str) -> str | None:
        owners = self._emails.get(email.lower(), set())
        return next(iter(owners)) if len(owners) == 1 else None


def _unambiguous(accounts: Sequence[Account]) -> list[Account]:
    """Without the ids and aliases that several accounts claim."""
    ids = Counter(account.id for account in accounts)
    claims = Counter(alias for account in accounts for alias in set(account.ids))
    shared = {alias for alias, count in claims.items() if count > 1}
    return [_without_aliases(account, shared) for account in accounts if ids[account.id] == 1]


def _without_aliases(account: Account, taken: Container[str]) -> Account:
    free = [alias for alias in account.aliases if alias not in taken]
    return account if len(free) == len(account.aliases) else replace(account, aliases=tuple(free))
