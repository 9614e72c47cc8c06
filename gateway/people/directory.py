"""The directory file."""

import re
from collections.abc import Iterator
from pathlib import Path

from gateway.errors import ConfigError
from rag_index.formats import Unreadable, delimited
from rag_index.formats.content import tidy
from rag_index.sources.accounts import Account

_COLUMNS = {
    "userid": "user_id",
    "group": "groups",
    "alias": "aliases",
    "mail": "email",
    "fullname": "name",
} | {name: name for name in ("groups", "aliases", "email", "name", "disabled")}
_TRUTH = dict.fromkeys(("yes", "y", "true", "1", "x", "да", "истина"), True)
_TRUTH |= dict.fromkeys(("", "no", "n", "false", "0", "нет", "ложь"), False)


def read(path: Path) -> list[Account]:
    """Raises `ConfigError` rather than guess at who somebody is."""
    try:
        return _merged(_accounts(delimited.rows(path.read_bytes())))
    except OSError as error:
        raise ConfigError(f"directory {path}: {error.strerror}") from error
    except (Unreadable, ValueError) as error:
        raise ConfigError(f"directory {path}: {error}") from error


def doubts(accounts: list[Account]) -> list[str]:
    """Splitting at a comma could put somebody into a group that they are not in, so we only ask."""
    groups = {name for account in accounts for name in account.groups if "=" not in name}
    return [
        f"the directory's {name!r} is read as one group: separate groups with ;"
        for name in sorted(groups)
        if "," in name or "|" in name
    ]


def _accounts(rows: list[list[str]]) -> Iterator[tuple[int, Account]]:
    columns: list[str | None] = []
    for number, row in enumerate(rows, 1):
        names = [_COLUMNS.get(re.sub(r"[\W_]", "", cell).lower()) for cell in row]
        if "user_id" in names and "groups" in names:
            columns = names
            if len(known := [name for name in names if name]) > len(set(known)):
                raise ValueError(f"row {number} names a column twice")
        elif columns and any(map(str.strip, row)) and not row[0].startswith(("#", "```")):
            if any(map(str.strip, row[len(columns) :])):
                raise ValueError(f"row {number} is longer than the header: put its lists in quotes")
            yield number, _account(number, dict(zip(columns, row, strict=False)))
    if not columns:
        raise ValueError("no row names the columns user_id and groups")


def _account(number: int, cells: dict[str | None, str]) -> Account:
    user_id, name, email, disabled = (
        tidy(cells.get(column, "")) for column in ("user_id", "name", "email", "disabled")
    )
    if disabled.lower() not in _TRUTH:
        raise ValueError(f"row {number}: disabled must be yes or no, not {disabled!r}")
    groups, aliases = (_items(cells.get(column, "")) for column in ("groups", "aliases"))
    if not user_id and groups:
        raise ValueError(f"row {number} has groups but no user_id")
    return Account(user_id, name, email, aliases, groups, _TRUTH[disabled.lower()])


def _items(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(tidy, re.split("[;\n]", cell))))


def _merged(rows: Iterator[tuple[int, Account]]) -> list[Account]:
    """Exports often give a person one row for each group."""
    accounts: dict[str, Account] = {}
    owners: dict[str, str] = {}
    for number, account in rows:
        if not account.id:
            continue
        for alias in account.ids:
            if owners.setdefault(alias, account.id) != account.id:
                raise ValueError(f"row {number}: {alias!r} already belongs to {owners[alias]!r}")
        earlier = accounts.get(account.id)
        accounts[account.id] = earlier.joined(account) if earlier else account
    return list(accounts.values())
