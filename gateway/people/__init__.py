"""Who an asker is: the directory file, LDAP and wiki accounts, joined by their aliases."""

from gateway.people.service import People

__all__ = ["People"]
