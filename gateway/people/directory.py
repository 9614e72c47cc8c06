"""The directory file."""

import re
from collections.abc import Iterator
from itertools import zip_longest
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
} | {name: name for name in ("groups", "aliases", "email", "name")}
_ENABLED = ("enabled", "isenabled", "accountenabled", "active", "isactive", "активен", "включен")
_DISABLED = ("disabled", "isdisabled", "inactive", "blocked", "отключен", "заблокирован")
_COLUMNS |= {name: name for name in _ENABLED + _DISABLED}
_TRUTH = dict.fromkeys(("yes", "y", "true", "1", "x", "да", "истина"), True)
_TRUTH |= dict.fromkeys(("", "no", "n", "false", "0", "нет", "ложь"), False)
_NO_EMAIL = re.compile(r"\W*(?:n/?a|no|none|null|нет|н/д)?", re.IGNORECASE)


def read(path: Path) -> list[Account]:
    """Raises `ConfigError` rather than guess at who somebody is."""
    try:
        return _merged(_accounts(delimited.rows(path.read_bytes())))
    except OSError as error:
        raise ConfigError(f"directory {path}: {error.strerror}") from error
    except (Unreadable, ValueError) as error:
        raise ConfigError(f"directory {path}: {error}") from error


def doubts(accounts: list[Account]) -> list[str]:
    """Names that were set apart by `;` and still look like lists."""
    groups = {name for account in accounts for name in account.groups}
    return [
        f"the directory's {name!r} is read as one group: separate groups with ;"
        for name in sorted(groups)
        if _may_be_a_list(name)
    ]


def _accounts(rows: list[list[str]]) -> Iterator[tuple[int, Account]]:
    columns: list[str | None] = []
    for number, row in enumerate(rows, 1):
        names = [_COLUMNS.get(re.sub(r"[\W_]", "", cell).lower().replace("ё", "е")) for cell in row]
        if "user_id" in names and "groups" in names:
            columns = names
            if len(known := [name for name in names if name]) > len(set(known)):
                raise ValueError(f"row {number} names a column twice")
        elif columns and any(map(str.strip, row)) and not row[0].startswith(("#", "```")):
            if any(map(str.strip, row[len(columns) :])):
                raise ValueError(f"row {number} is longer than the header: put its lists in quotes")
            if len(row) == 1 and re.search("[,;\t]", row[0]):
                raise ValueError(f"row {number} has another separator than the header")
            yield number, _account(number, dict(zip_longest(columns, row, fillvalue="")))
    if not columns:
        raise ValueError("no row names the columns user_id and groups")


def _account(number: int, cells: dict[str | None, str]) -> Account:
    user_id, name, email = (tidy(cells.get(column, "")) for column in ("user_id", "name", "email"))
    if _NO_EMAIL.fullmatch(email):
        email = ""
    elif "@" not in email:  # As when a bare comma among the groups has shifted the columns.
        raise ValueError(f"row {number}: {email!r} is no email: separate groups with ;")
    groups, aliases = (_items(number, cells.get(column, "")) for column in ("groups", "aliases"))
    if not user_id and groups:
        raise ValueError(f"row {number} has groups but no user_id")
    return Account(
        user_id, name, email, aliases, groups, bool(user_id) and _disabled(number, cells)
    )


def _disabled(number: int, cells: dict[str | None, str]) -> bool:
    """Any one column can disable. A blank under "enabled" might mean either, so it is refused."""
    disabled = False
    for column in filter(cells.__contains__, _ENABLED + _DISABLED):
        value = tidy(cells[column])
        if value.lower() not in _TRUTH or (not value and column in _ENABLED):
            raise ValueError(f"row {number}: {column} must be yes or no, not {value!r}")
        disabled |= _TRUTH[value.lower()] == (column in _DISABLED)
    return disabled


def _items(number: int, cell: str) -> tuple[str, ...]:
    """Cutting "Sales, East" would grant what Sales may read, and keeping "hr, it" nothing."""
    items = tuple(filter(None, map(tidy, re.split("[;\n]", cell))))
    if ";" not in cell and (unclear := next(filter(_may_be_a_list, items), None)):
        raise ValueError(
            f"row {number}: {unclear!r} may be one name or several: "
            "separate names with ; or, if it is one, end it with ;"
        )
    return items


def _may_be_a_list(name: str) -> bool:
    """An LDAP name, such as `cn=hr,dc=corp`, is none."""
    return ("," in name or "|" in name) and "=" not in name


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
