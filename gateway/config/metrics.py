"""The `[metrics]` section."""

from gateway.config.base import SecretName, Section


class MetricsSettings(Section):
    """Who may read `/metrics`."""

    token_env: SecretName = "GATEWAY_METRICS_TOKEN"
    """The variable with a scraper's Bearer token. While it is unset, nobody may scrape."""
