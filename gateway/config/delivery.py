"""The `[tenants.NAME.delivery]` section."""

from gateway.config.base import Section


class DeliverySettings(Section):
    """Where a tenant's events and notices go."""
