"""Where a tenant's people and groups come from."""

from gateway.config.base import LocalPath, Section


class PeopleSettings(Section):
    """The keys of a tenant that say who an asker is."""

    trust_user_ids: bool = False
    """Believe the `userId` that AGIL sends. Until then every asker reads as a stranger."""
    directory: LocalPath | None = None
    """A CSV file with the columns `user_id` and `groups`, and optionally `email`, `name`, `aliases`."""
