"""Joining one person's accounts. Where a match is ambiguous, nothing is joined."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from gateway.drafts import Asker
from gateway.people.letter_case import Claims, folded, ignores_case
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
        self._staff_ids = Claims()
        self._emails: dict[str, set[str]] = {}
        self._guests: dict[str, Account] = {}
        self._guest_ids = Claims()
        for accounts in directories:
            self._add_staff(self._without_twins(accounts))
        for accounts in wikis:
            for account in accounts:
                self._add_wiki_account(account)

    def __iter__(self) -> Iterator[str]:
        return iter(self._people)

    def everybody(self) -> Iterator[Asker]:
        """Those who are not disabled, the guests of wikis included."""
        accounts = (*self._people.values(), *self._guests.values())
        return (self.asker(each, each.id) for each in accounts if not each.disabled)

    def find(self, user_id: str) -> Account | None:
        """An id that several people hold is nobody's, and counts as disabled."""
        holders, accounts = self._staff_ids.holders(user_id), self._people
        if not holders and (owner := self._by_email(user_id)):
            holders = {owner}
        if not holders:
            holders, accounts = self._guest_ids.holders(user_id), self._guests
        if not holders:
            return None
        account = accounts.get(holders.pop())
        return account if account and not holders else Account(user_id, disabled=True)

    def collisions(self) -> list[str]:
        return self._staff_ids.collisions()

    def ids(self, account: Account) -> set[str]:
        """As they are listed, and in lower case where that is the same id."""
        ids = set(account.ids)
        if self._people.get(account.id) is account and self._by_email(account.email) == account.id:
            ids.add(account.email)
        return ids | {each for each in set(map(folded, ids)) - ids if self.find(each) is account}

    def asker(self, account: Account, claimed_id: str) -> Asker:
        principals = {access.EVERYONE, *map(access.user, self.ids(account))}
        principals.update(map(access.group, account.groups))
        if self._people.get(account.id) is account:
            principals.add(access.STAFF)
        email = account.email or None
        return Asker(account.id, claimed_id, account.name, email, frozenset(principals))

    def _without_twins(self, accounts: Sequence[Account]) -> list[Account]:
        """Without the accounts that share their id, and the aliases that several claim."""

        def key(account: Account, one_id: str) -> str:
            return folded(one_id) if ignores_case(account, one_id) else one_id

        ids = Counter(key(account, account.id) for account in accounts)
        claims = Counter(each for a in accounts for each in {key(a, one) for one in a.ids})
        single = []
        for number, account in enumerate(accounts):
            if ids[key(account, account.id)] == 1:
                single.append(_keeping(account, lambda a, alias: claims[key(a, alias)] == 1))
            else:  # Each claims the id under a name of its own, so that it is refused.
                self._staff_ids.add(replace(account, aliases=()), f"\0{number}")
        return single

    def _add_staff(self, accounts: Sequence[Account]) -> None:
        emails = Counter(folded(account.email) for account in accounts)
        # Matched first, so that two people of one directory never join each other.
        owners = [self._match(a, by_email=emails[folded(a.email)] == 1) for a in accounts]
        claims = Counter(owners)
        for account, owner in zip(accounts, owners, strict=True):
            if not owner or claims[owner] > 1:
                owner = self._namesake(account.id)
            self._join(account, owner)

    def _join(self, account: Account, owner: str | None) -> None:
        own = _keeping(account, lambda a, alias: self._staff_ids.rivals(a, alias) <= {owner})
        person = self._people[owner].joined(own) if owner else own
        self._people[person.id] = person
        self._staff_ids.add(own, person.id)
        if account.email:
            self._emails.setdefault(folded(account.email), set()).add(person.id)

    def _namesake(self, one_id: str) -> str | None:
        """The person who is listed under this very spelling."""
        holders = map(self._people.get, self._staff_ids.holders(one_id))
        return next((person.id for person in holders if person and one_id in person.ids), None)

    def _add_wiki_account(self, account: Account) -> None:
        """People can edit their email in a wiki. So a match by email passes the account's rights
        to the person, and never lets the account's id stand for the person.
        """
        owner = self._match(account, by_email=True)
        if owner:
            self._people[owner] = self._people[owner].joined(replace(account, name="", email=""))
        guest = replace(account, email="", disabled=bool(owner and self._people[owner].disabled))
        if len(earlier := self._guest_ids.rivals(account, account.id)) == 1:
            guest = self._guests[earlier.pop()].joined(guest)
        self._guests[guest.id] = guest
        self._guest_ids.add(account, guest.id)

    def _match(self, account: Account, *, by_email: bool) -> str | None:
        owners = {owner for each in account.ids for owner in self._staff_ids.rivals(account, each)}
        if owners:
            owner = owners.pop()
            return owner if not owners and owner in self._people else None
        return self._by_email(account.email) if by_email else None

    def _by_email(self, email: str) -> str | None:
        owners = self._emails.get(folded(email), set())
        return next(iter(owners)) if len(owners) == 1 else None


def _keeping(account: Account, is_free: Callable[[Account, str], bool]) -> Account:
    free = tuple(alias for alias in account.aliases if is_free(account, alias))
    return account if len(free) == len(account.aliases) else replace(account, aliases=free)
