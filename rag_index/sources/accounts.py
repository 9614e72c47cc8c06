"""A person, as one directory or wiki knows them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    name: str = ""
    email: str = ""
    aliases: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    disabled: bool = False

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.aliases)

    def joined(self, other: "Account") -> "Account":
        """Both as one person, who keeps this account's id and is disabled if either is."""
        return Account(
            id=self.id,
            name=self.name or other.name,
            email=self.email or other.email,
            aliases=tuple(dict.fromkeys(self.ids + other.ids))[1:],
            groups=tuple(dict.fromkeys(self.groups + other.groups)),
            disabled=self.disabled or other.disabled,
        )
